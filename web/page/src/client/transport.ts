import { Channel } from "./channel";
import { type Signal, Socket } from "./socket";

/** The server sends at least every 500 ms, and a client that misses that sends every 100 ms. */
const channelSilenceMs = 900;
const socketSilenceMs = 4000;
/** A longer gap between sends is the page's own stall, or plain idleness, and not the network's fault. */
const maxGapMs = 150;
const minRetryMs = 2000;
const maxRetryMs = 60_000;

interface Listener {
  datagram(datagram: Uint8Array): void;
  /** `name` is the transport now in use. */
  changed(name: string): void;
  refused(reason: string): void;
}

/**
 * Carries datagrams by the best transport that works. Play starts on the WebSocket, which stays open, and moves to
 * WebRTC and back. The server migrates to wherever the datagrams come from, so the game's connection is the same throughout.
 */
export class Transport {
  private readonly socket: Socket;
  private channel: Channel | undefined;
  private retry: number | undefined;
  private retryMs = minRetryMs;
  private silenceMs = 0;
  private sentAt = 0;

  constructor(
    url: URL,
    private wantsChannel: boolean,
    private readonly listener: Listener,
  ) {
    this.socket = new Socket(url, {
      opened: () => this.offer(),
      lost: () => this.dropChannel(),
      datagram: (datagram) => this.receive(datagram, !this.channel?.isOpen),
      signal: (signal) => this.handleSignal(signal),
    });
  }

  send(datagram: Uint8Array<ArrayBuffer>): void {
    const now = performance.now();
    this.silenceMs += Math.min(now - this.sentAt, maxGapMs);
    this.sentAt = now;
    if (this.channel?.isOpen && this.silenceMs > channelSilenceMs) this.retryChannel();
    else if (this.socket.isOpen && this.silenceMs > socketSilenceMs) this.socket.reopen();
    (this.channel?.isOpen ? this.channel : this.socket).send(datagram);
  }

  /** Stays on the WebSocket from now on. Unlike a channel, it delivers what a page sends as it closes. */
  stopWebRTC(): void {
    this.wantsChannel = false;
    this.dropChannel();
  }

  close(): void {
    this.stopWebRTC();
    this.socket.close();
  }

  private receive(datagram: Uint8Array, byCurrentTransport: boolean): void {
    if (byCurrentTransport) this.silenceMs = 0;
    this.listener.datagram(datagram);
  }

  private offer(): void {
    this.dropChannel();
    if (!this.wantsChannel) return;
    try {
      this.channel = new Channel({
        offer: (offer) => this.socket.signal({ offer }),
        opened: () => this.use("WebRTC"),
        failed: () => this.retryChannel(),
        datagram: (datagram) => {
          this.retryMs = minRetryMs;
          this.receive(datagram, true);
        },
      });
    } catch {
      this.wantsChannel = false; // the browser has WebRTC turned off
    }
  }

  private handleSignal({ answer, via, refusal }: Signal): void {
    if (refusal) {
      this.listener.refused(refusal);
    } else if (answer) {
      this.channel?.answer(answer);
    } else if (via) {
      this.dropChannel();
      this.use(`UDP, ${via}`);
    } else {
      this.retryChannel();
    }
  }

  private retryChannel(): void {
    this.dropChannel();
    this.retry = setTimeout(() => this.offer(), this.retryMs);
    this.retryMs = Math.min(2 * this.retryMs, maxRetryMs);
  }

  private dropChannel(): void {
    clearTimeout(this.retry);
    this.channel?.close();
    this.channel = undefined;
    this.use("WebSocket");
  }

  private use(name: string): void {
    this.silenceMs = 0;
    this.listener.changed(name);
  }
}
