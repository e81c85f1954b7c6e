import { quote } from './format.js';
import type { Report } from './report.js';

const SIGNALS = new Set(
  'ABRT ALRM BUS CHLD CONT FPE HUP ILL INT IO IOT KILL PIPE PROF QUIT SEGV STOP SYS TERM TRAP TSTP TTIN TTOU URG USR1 USR2 VTALRM WINCH XCPU XFSZ'
    .split(' ')
    .map((name) => `SIG${name}`),
);

/** Returns the name in upper case. An empty one is let through. */
export function parseSignal(field: string, name: string, report: Report): string {
  const signal = name.toUpperCase();
  if (signal && !SIGNALS.has(signal))
    report.refuse(`${field} ${quote(name)} is not a signal; use a name such as SIGTERM`);
  return signal;
}
