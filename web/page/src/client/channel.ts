import { maxBacklogBytes } from "./socket";

const openTimeoutMs = 10_000;

interface Listener {
  offer(sdp: string): void;
  opened(): void;
  failed(): void;
  datagram(datagram: Uint8Array): void;
}

/** A WebRTC data channel that is unordered and never resends. It asks no STUN server: the game's server has an address. */
export class Channel {
  private readonly peer = new RTCPeerConnection({ iceServers: [] });
  private readonly channel = this.peer.createDataChannel("", {
    negotiated: true,
    id: 0,
    ordered: false,
    maxRetransmits: 0,
  });
  private readonly openTimer = setTimeout(() => this.fail(), openTimeoutMs);

  constructor(private readonly listener: Listener) {
    this.channel.binaryType = "arraybuffer";
    this.channel.onopen = () => {
      clearTimeout(this.openTimer);
      listener.opened();
    };
    this.channel.onclose = () => this.fail();
    this.channel.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) listener.datagram(new Uint8Array(data));
    };
    this.peer.setLocalDescription().then(
      () => listener.offer(this.peer.localDescription?.sdp ?? ""),
      () => this.fail(),
    );
  }

  get isOpen(): boolean {
    return this.channel.readyState === "open";
  }

  answer(sdp: string): void {
    this.peer.setRemoteDescription({ type: "answer", sdp }).catch(() => this.fail());
  }

  send(datagram: Uint8Array<ArrayBuffer>): void {
    if (this.channel.bufferedAmount < maxBacklogBytes) this.channel.send(datagram);
  }

  close(): void {
    clearTimeout(this.openTimer);
    this.channel.onclose = null;
    this.peer.close();
  }

  private fail(): void {
    if (this.peer.signalingState !== "closed") this.listener.failed();
  }
}
