const firstRetryMs = 250;
const lastRetryMs = 2000;
/** Past this backlog datagrams are dropped, as a congested network would. */
const maxBacklogBytes = 64 * 1024;

/** A WebSocket that carries one datagram per message, and reopens itself until closed. */
export class Socket {
  private socket: WebSocket;
  private retryMs = firstRetryMs;
  private retry: number | undefined;
  /** The latest datagram that found the socket still opening. */
  private waiting: Uint8Array<ArrayBuffer> | undefined;

  constructor(
    private readonly url: URL,
    private readonly receive: (datagram: Uint8Array) => void,
  ) {
    this.socket = this.open();
  }

  send(datagram: Uint8Array<ArrayBuffer>): void {
    if (this.socket.readyState !== WebSocket.OPEN) this.waiting = datagram;
    else if (this.socket.bufferedAmount < maxBacklogBytes) this.socket.send(datagram);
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
    };
    socket.onmessage = ({ data }) => {
      this.retryMs = firstRetryMs;
      if (data instanceof ArrayBuffer) this.receive(new Uint8Array(data));
    };
    socket.onclose = () => {
      this.retry = setTimeout(() => {
        this.socket = this.open();
      }, this.retryMs);
      this.retryMs = Math.min(2 * this.retryMs, lastRetryMs);
    };
    return socket;
  }
}
