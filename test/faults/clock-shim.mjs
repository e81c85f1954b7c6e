// Preloaded into a service. Its wall clock is off by the milliseconds in a file, read again at each SIGUSR2.
import { readFileSync } from 'node:fs';

const read = () => Number(readFileSync(process.env.CLOCK_OFFSET_FILE, 'utf8'));
let offsetMs = read();
process.on('SIGUSR2', () => (offsetMs = read()));

globalThis.Date = new Proxy(Date, {
  get: (real, key) => (key === 'now' ? () => real.now() + offsetMs : real[key]),
  construct: (real, args, target) => Reflect.construct(real, args.length > 0 ? args : [real.now() + offsetMs], target),
});
