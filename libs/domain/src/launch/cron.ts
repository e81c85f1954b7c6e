import { Cron } from 'croner';
import type { PeriodicSpec } from '../jobspec/spec.js';

const MAX_CRON_LENGTH = 256;

/** Nomad reads a sixth field as the year, and seconds only when there are seven. */
function compile(cron: string, timezone: string): Cron {
  const fields = cron.trim().split(/\s+/);
  if (cron.length > MAX_CRON_LENGTH) throw new Error(`it is longer than ${MAX_CRON_LENGTH} characters`);
  const isNickname = fields.length === 1 && cron.trim().startsWith('@');
  if (cron.includes(':') || !(isNickname || (fields.length >= 5 && fields.length <= 7))) {
    throw new Error('it needs five fields (minute, hour, day, month, weekday), or a name such as @daily');
  }
  const pattern = fields.length === 6 ? ['0', ...fields] : fields;
  return new Cron(pattern.join(' '), { timezone, sloppyRanges: true });
}

export function problemWithCron(cron: string): string | null {
  try {
    compile(cron, 'UTC');
    return null;
  } catch (error) {
    return (error as Error).message.replace(/^CronPattern: /, '');
  }
}

export function problemWithTimeZone(timeZone: string): string | null {
  try {
    Intl.DateTimeFormat('en', { timeZone });
    return null;
  } catch {
    return 'use a name such as Europe/Berlin';
  }
}

/** The first launch that is later than `afterMs`, or null if there is none. */
export function nextLaunchMs({ Enabled, Spec, Specs, TimeZone }: PeriodicSpec, afterMs: number): number | null {
  const crons = Enabled ? (Spec === '' ? Specs : [Spec]) : [];
  const times = crons.flatMap((cron) => compile(cron, TimeZone).nextRun(new Date(afterMs))?.getTime() ?? []);
  return times.length > 0 ? Math.min(...times) : null;
}
