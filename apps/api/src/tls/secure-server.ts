import { constants } from 'node:crypto';
import { STATUS_CODES, type RequestListener } from 'node:http';
import { Server } from 'node:https';
import type { Socket } from 'node:net';
import { TLSSocket, type SecureContextOptions } from 'node:tls';
import { explainTlsError, type TlsFiles } from '#libs/transport';

/** For a client to finish its handshake, or to read why it was turned away. */
const GREETING_TIMEOUT_MS = 10_000;
/** The first byte of every TLS connection. */
const HANDSHAKE_RECORD = 0x16;

export interface ServerTls {
  readonly files: TlsFiles;
  readonly verifyClients: boolean;
}

/** A resumed session skips the certificates, and so would outlast a change of CA. */
function contextOf(files: TlsFiles): SecureContextOptions {
  return { ...files.forServer(), secureOptions: constants.SSL_OP_NO_TICKET };
}

/** Answers without parsing anything. It waits for the request, since some clients drop an answer that comes first. */
function turnAway(socket: Socket, status: number, message: string): void {
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'Content-Type: text/plain; charset=utf-8',
    'X-Content-Type-Options: nosniff',
    `Content-Length: ${Buffer.byteLength(message)}`,
    'Connection: close',
  ];
  const timer = setTimeout(() => socket.destroy(), GREETING_TIMEOUT_MS).unref();
  socket.on('error', () => socket.destroy()).once('close', () => clearTimeout(timer));
  socket.once('data', () => socket.end([...head, '', message].join('\r\n'))).resume();
}

function refusalOfClient(socket: TLSSocket): string | undefined {
  // `authorized` alone is also true of a resumed session that never had a certificate.
  if (!socket.getPeerCertificate()?.raw) {
    return 'This API requires a client certificate. Set NOMAD_CLIENT_CERT and NOMAD_CLIENT_KEY';
  }
  if (socket.authorized) return undefined;
  const fault = socket.authorizationError;
  return `This API refuses the client: ${explainTlsError(fault) ?? String(fault)}`;
}

/** HTTPS that says why it turns a client away, where TLS by itself would only hang up. */
export class SecureServer extends Server {
  private readonly sockets = new Set<Socket>();

  constructor(tls: ServerTls, listener: RequestListener) {
    const clients = { requestCert: tls.verifyClients, rejectUnauthorized: false };
    super({ ...contextOf(tls.files), ...clients, handshakeTimeout: GREETING_TIMEOUT_MS }, listener);
    tls.files.onReload(() => this.setSecureContext(contextOf(tls.files)));
    const serve = this.intercept('secureConnection', (socket: TLSSocket, next) => {
      const refusal = tls.verifyClients ? refusalOfClient(socket) : undefined;
      if (refusal === undefined) next(socket);
      else turnAway(socket, 403, refusal);
    });
    this.intercept('connection', (socket: Socket, next) => {
      // A request that offered an upgrade in vain comes back this way.
      if (socket instanceof TLSSocket) serve(socket);
      else this.greet(socket, next);
    });
  }

  /** Also those that never got as far as HTTP. */
  override closeAllConnections(): void {
    super.closeAllConnections();
    for (const socket of this.sockets) socket.destroy();
  }

  private greet(socket: Socket, shakeHands: (socket: Socket) => void): void {
    const drop = (): void => void socket.destroy();
    this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    socket.setTimeout(GREETING_TIMEOUT_MS, drop).on('error', drop);
    socket.once('readable', () => {
      const first: Buffer | null = socket.read();
      if (!first) return drop();
      socket.setTimeout(0).unshift(first);
      if (first[0] === HANDSHAKE_RECORD) shakeHands(socket);
      else turnAway(socket, 400, 'This API speaks TLS, and the request was plain HTTP. Use an https:// address');
    });
  }

  /** Puts `gate` before Node's own handling of an event, and returns that handling. */
  private intercept<Kind extends Socket>(
    event: string,
    gate: (socket: Kind, next: (socket: Kind) => void) => void,
  ): (socket: Kind) => void {
    const listeners = this.listeners(event);
    const next = (socket: Kind): void => listeners.forEach((listener) => listener.call(this, socket));
    this.removeAllListeners(event).on(event, (socket: Kind) => gate(socket, next));
    return next;
  }
}
