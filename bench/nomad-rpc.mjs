// One node's connection to Nomad's RPC port, laid out as a real client's is: a single TCP
// connection carrying yamux streams, each of which carries one msgpack call at a time.
import net from 'node:net';
import { decode, encode } from './msgpack.mjs';

const MULTIPLEXED = 0x06; // first byte of the connection
const RPC = 0x01; // first byte of each stream
const [DATA, WINDOW_UPDATE, PING, GO_AWAY] = [0, 1, 2, 3];
const [SYN, ACK, FIN, RST] = [1, 2, 4, 8];
const HEADER_BYTES = 12;
const HALF_WINDOW = 128 * 1024; // Requests are far smaller than this, so only replies need flow control.
const EMPTY = Buffer.alloc(0);

// Nomad sends these in full; the fleet has no use for them and saves its CPU by not building them.
const UNUSED = new Set([
  'Job',
  'Metrics',
  'Resources',
  'SharedResources',
  'TaskResources',
  'SignedIdentities',
  'TaskStates',
]);
const isUsed = (key) => !UNUSED.has(key);

export class Connection {
  #port;
  #socket;
  #unread;
  #streams;

  constructor(port) {
    this.#port = port;
  }

  call(method, body) {
    if (!this.#socket) this.#connect();
    let payload = encode({ ServiceMethod: method, Seq: 0 }, { Region: 'global', ...body });
    let stream = this.#streams.find((candidate) => !candidate.call);
    const isNew = !stream;
    if (isNew) {
      stream = { id: 2 * this.#streams.length + 1, chunks: [], unacknowledged: 0 };
      this.#streams.push(stream);
      payload = Buffer.concat([Buffer.of(RPC), payload]);
    }
    this.#send(DATA, isNew ? SYN : 0, stream.id, payload.length, payload);
    return new Promise((resolve, reject) => (stream.call = { resolve, reject }));
  }

  #connect() {
    let failure = new Error('connection closed');
    this.#unread = EMPTY;
    this.#streams = [];
    this.#socket = net.connect({ host: '127.0.0.1', port: this.#port, noDelay: true });
    this.#socket.write(Buffer.of(MULTIPLEXED));
    this.#socket.on('data', (bytes) => this.#receive(bytes));
    this.#socket.on('error', (error) => (failure = error));
    this.#socket.on('close', () => {
      this.#socket = undefined;
      for (const stream of this.#streams) stream.call?.reject(failure);
    });
  }

  #send(type, flags, streamId, length, payload = EMPTY) {
    const frame = Buffer.allocUnsafe(HEADER_BYTES + payload.length);
    frame.writeUInt16BE(type, 0); // The high byte is the protocol version, 0.
    frame.writeUInt16BE(flags, 2);
    frame.writeUInt32BE(streamId, 4);
    frame.writeUInt32BE(length, 8);
    payload.copy(frame, HEADER_BYTES);
    this.#socket.write(frame);
  }

  #receive(bytes) {
    let unread = this.#unread.length ? Buffer.concat([this.#unread, bytes]) : bytes;
    const touched = new Set();
    while (unread.length >= HEADER_BYTES) {
      const [type, flags, length] = [unread[1], unread.readUInt16BE(2), unread.readUInt32BE(8)];
      const end = HEADER_BYTES + (type === DATA ? length : 0);
      if (unread.length < end) break;
      if (type === GO_AWAY || flags & (FIN | RST)) return void this.#socket.destroy();
      if (type === PING && flags & SYN) this.#send(PING, ACK, 0, length);
      if (type === DATA) {
        const stream = this.#streams[(unread.readUInt32BE(4) - 1) / 2];
        stream.chunks.push(unread.subarray(HEADER_BYTES, end));
        stream.unacknowledged += length;
        touched.add(stream);
      }
      unread = unread.subarray(end);
    }
    this.#unread = unread.length ? unread : EMPTY;
    for (const stream of touched) this.#deliver(stream);
  }

  #deliver(stream) {
    if (stream.unacknowledged >= HALF_WINDOW) {
      this.#send(WINDOW_UPDATE, 0, stream.id, stream.unacknowledged);
      stream.unacknowledged = 0;
    }
    const reply = decode(Buffer.concat(stream.chunks), 2, isUsed);
    if (!reply) return;
    const [header, body] = reply;
    const { resolve, reject } = stream.call;
    stream.call = undefined;
    stream.chunks = [];
    if (header.Error) reject(new Error(header.Error));
    else resolve(body);
  }
}
