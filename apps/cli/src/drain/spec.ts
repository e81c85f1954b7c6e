import { durationMs, integer } from '../flags/values.js';
import { parsed, repeated, type ClientCommand } from '../program/client-command.js';
import type { FollowFlags } from '../program/follow.js';
import { pairsOf } from '../program/operands.js';
import type { Labels } from '../remote/wire.js';
import { duration, NS_PER_MS } from '../terminal/words.js';
import type { PreviewFlags } from './preview.js';

/** Nomad's. */
const USUAL_DEADLINE_MS = 3_600_000;
/** On the wire, a deadline of 0 is none, and one below 0 has passed. */
const FORCED_NS = -1e9;

export interface DrainFlags extends PreviewFlags, FollowFlags {
  readonly deadline?: number | false;
  readonly force?: boolean;
  readonly ignoreSystem?: boolean;
  readonly message?: string;
  readonly meta?: readonly string[];
  readonly maxNodes?: number;
}

export function withDrainFlags(command: ClientCommand): ClientCommand {
  return command
    .previews()
    .option(
      '--deadline <duration>',
      "stop a node's remaining work after this long (default 1h)",
      parsed(durationMs('1ms', '876000h')),
    )
    .option('--no-deadline', 'wait for as long as it takes')
    .option('--force', 'stop all the work at once')
    .option('--ignore-system', 'leave system jobs running')
    .option('-m, --message <text>', 'why, for the history')
    .option('--meta <key=value>', 'more for the history; may be repeated', repeated)
    .option('--max-nodes <count>', 'how many of several nodes drain at a time (default 1)', parsed(integer(1, 100_000)))
    .exclusive('force', 'deadline')
    .follows();
}

export function metaOf({ meta, message }: DrainFlags): Labels {
  return { ...pairsOf(meta), ...(message !== undefined && { message }) };
}

export function drainBody(flags: DrainFlags): object {
  const { force, deadline = USUAL_DEADLINE_MS, ignoreSystem = false } = flags;
  const Deadline = force ? FORCED_NS : (deadline || 0) * NS_PER_MS;
  return { DrainSpec: { Deadline, IgnoreSystemJobs: ignoreSystem }, Meta: metaOf(flags) };
}

export function termsOf({ force, deadline = USUAL_DEADLINE_MS }: DrainFlags): string {
  if (force) return 'by force';
  return deadline === false ? 'with no deadline' : `with a deadline of ${duration(deadline)}`;
}
