// A bare kept-alive HTTP/1.1 connection for GET requests. It costs a fraction of the CPU that
// node:http does, so the read workload measures the server rather than this process.
import net from 'node:net';

export function openConnection(url) {
  const { hostname, host, port } = new URL(url);
  const socket = net.connect({ host: hostname, port, noDelay: true });
  let current; // { parser, resolve, reject }
  socket.on('error', (error) => current?.reject(error));
  socket.on('close', () => current?.reject(new Error('the server closed a kept-alive connection')));
  socket.on('data', (bytes) => {
    try {
      const { done, value } = current.parser.next(bytes);
      if (done) current.resolve(value);
    } catch (error) {
      current.reject(error);
    }
  });
  return {
    // Resolves to the body, in pieces.
    get: (path) =>
      new Promise((resolve, reject) => {
        current = { parser: parseResponse(path), resolve, reject };
        current.parser.next();
        socket.write(`GET ${path} HTTP/1.1\r\nHost: ${host}\r\n\r\n`);
      }),
    close: () => socket.destroy(),
  };
}

// Each `yield` waits for more bytes.
function* parseResponse(path) {
  let unread = yield;
  const pieces = [];
  function* textUpTo(mark) {
    while (!unread.includes(mark)) unread = unread.length ? Buffer.concat([unread, yield]) : yield;
    const end = unread.indexOf(mark);
    const text = unread.toString('latin1', 0, end);
    unread = unread.subarray(end + mark.length);
    return text;
  }
  function* takeBody(length) {
    for (let left = length; left > 0; left -= pieces.at(-1).length) {
      if (unread.length === 0) unread = yield;
      pieces.push(unread.subarray(0, left));
      unread = unread.subarray(left);
    }
  }

  const head = yield* textUpTo('\r\n\r\n');
  if (!head.startsWith('HTTP/1.1 200')) throw new Error(`GET ${path}: ${head.split('\r\n')[0]}`);
  const length = head.match(/^content-length: *(\d+)/im)?.[1];
  if (length) yield* takeBody(Number(length));
  for (let isChunked = !length; isChunked;) {
    const size = parseInt(yield* textUpTo('\r\n'), 16);
    yield* takeBody(size);
    yield* textUpTo('\r\n');
    isChunked = size > 0;
  }
  return pieces;
}
