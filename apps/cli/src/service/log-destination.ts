import pino, { type DestinationStream } from 'pino';

/** Lines that wait for room on a disk. Later ones are dropped. */
const MAX_UNWRITTEN_BYTES = 4 * 1024 * 1024;

/** Where a service writes its own log. A full disk costs lines, where pino alone would end the process. */
export function logDestination(fd: number): DestinationStream {
  const destination = pino.destination({ dest: fd, sync: true, maxLength: MAX_UNWRITTEN_BYTES });
  destination.on('error', () => undefined);
  // A full buffer is otherwise never tried again.
  destination.on('drop', (line: string) => line !== '' && destination.write(''));
  return destination;
}
