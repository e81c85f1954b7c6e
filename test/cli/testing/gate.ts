import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** A way to an API on loopback that can be cut, as the restart of an instance cuts it. */
export async function gateTo(address = '') {
  const sockets = new Set<Socket>();
  let isOpen = true;
  const server = createServer((client) => {
    if (!isOpen) return void client.destroy();
    const api = connect(Number(new URL(address).port), '127.0.0.1');
    for (const socket of [client, api]) sockets.add(socket.on('error', () => undefined));
    client.pipe(api).pipe(client);
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  return {
    env: { NOMAD_ADDR: `http://127.0.0.1:${(server.address() as AddressInfo).port}` },
    cut(): void {
      isOpen = false;
      for (const socket of sockets) socket.destroy();
    },
    mend: (): void => void (isOpen = true),
  };
}
