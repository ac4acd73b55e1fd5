const minRetryMs = 250;
const maxRetryMs = 2000;
/** Past this backlog datagrams are dropped, as a congested network would. */
export const maxBacklogBytes = 64 * 1024;

/** A text message on the WebSocket. */
export interface Signal {
  offer?: string;
  /** An offer that gets none is declined. */
  answer?: string;
  /** How datagrams travel beyond the other end, if that is only a gateway. */
  via?: string;
  /** Why the server is about to close the WebSocket. */
  refusal?: string;
}

interface Listener {
  opened(): void;
  lost(): void;
  datagram(datagram: Uint8Array): void;
  signal(signal: Signal): void;
}

/** A WebSocket that carries one datagram per message, and reopens itself until closed. */
export class Socket {
  private socket: WebSocket;
  private retryMs = minRetryMs;
  private retry: number | undefined;
  /** The latest datagram that found the socket still opening. */
  private waiting: Uint8Array<ArrayBuffer> | undefined;

  constructor(
    private readonly url: URL,
    private readonly listener: Listener,
  ) {
    this.socket = this.open();
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  send(datagram: Uint8Array<ArrayBuffer>): void {
    if (!this.isOpen) this.waiting = datagram;
    else if (this.socket.bufferedAmount < maxBacklogBytes) this.socket.send(datagram);
  }

  signal(signal: Signal): void {
    if (this.isOpen) this.socket.send(JSON.stringify(signal));
  }

  /** Gives up on a connection that has died without closing, as happens when the network changes. */
  reopen(): void {
    this.close();
    this.listener.lost();
    this.retry = setTimeout(() => {
      this.socket = this.open();
    }, this.retryMs);
    this.retryMs = Math.min(2 * this.retryMs, maxRetryMs);
  }

  close(): void {
    clearTimeout(this.retry);
    this.socket.onclose = null;
    this.socket.onmessage = null;
    this.socket.close();
  }

  private open(): WebSocket {
    const socket = new WebSocket(this.url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      if (this.waiting) socket.send(this.waiting);
      this.waiting = undefined;
      this.listener.opened();
    };
    socket.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) {
        this.retryMs = minRetryMs;
        this.listener.datagram(new Uint8Array(data));
      } else {
        this.listener.signal(parseSignal(data));
      }
    };
    socket.onclose = () => this.reopen();
    return socket;
  }
}

function parseSignal(text: string): Signal {
  try {
    return Object.fromEntries(Object.entries(JSON.parse(text)).filter(([, value]) => typeof value === "string"));
  } catch {
    return {};
  }
}
