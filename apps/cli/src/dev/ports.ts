import { randomInt } from 'node:crypto';
import { connect, createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

// Below tasks' dynamic ports and the kernel's ephemeral ones, so neither takes a port while its owner restarts.
const FREE_PORTS = { from: 10_100, to: 20_000 };
const MAX_FREE_PORT_TRIES = 200;
const CONNECT_TIMEOUT_MS = 1_000;

const handedOut = new Set<number>();

function listenError(host: string, port: number): Promise<NodeJS.ErrnoException | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', resolve);
    server.listen({ host, port }, () => server.close(() => resolve(undefined)));
  });
}

/** A loopback port that nothing listens on and that this process has not handed out before; `preferred` if it can. */
export async function freePort(preferred?: number): Promise<number> {
  for (let tries = 0; tries < MAX_FREE_PORT_TRIES; tries++) {
    const port = tries === 0 && preferred ? preferred : randomInt(FREE_PORTS.from, FREE_PORTS.to);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (!(await listenError(LOOPBACK, port))) return port;
  }
  throw new Error(`Found no free port on ${LOOPBACK} between ${FREE_PORTS.from} and ${FREE_PORTS.to}.`);
}

/** Fails with a message that names `flag` unless the port can be listened on. */
export async function claimPort(host: string, port: number, flag: string): Promise<void> {
  handedOut.add(port);
  const error = await listenError(host, port);
  if (!error) return;
  if (error.code === 'EADDRINUSE') {
    throw new Error(`Port ${port} on ${host} is in use. Stop what listens there, or choose another with ${flag}.`);
  }
  if (error.code === 'EACCES')
    throw new Error(`This user may not listen on port ${port}. Choose another with ${flag}.`);
  throw new Error(`Cannot listen on ${host}, port ${port} (${error.code}). Give --bind an address of this machine.`);
}

export function acceptsConnections(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: LOOPBACK, port, timeout: CONNECT_TIMEOUT_MS });
    const answer = (accepted: boolean) => (): void => {
      socket.destroy();
      resolve(accepted);
    };
    socket.once('connect', answer(true)).once('error', answer(false)).once('timeout', answer(false));
  });
}
