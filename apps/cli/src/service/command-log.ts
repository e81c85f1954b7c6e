// Lines that follow a command by its id. They name its type, and never hold its content or a refusal's words.
import type { Logger } from 'pino';
import type { RegionLog } from '#libs/log';

/** More than people write. The rest of a burst is logged at `debug`. */
const MAX_INFO_LINES_A_SECOND = 50;
/** These are written all day, unasked. */
const ROUTINE_COMMANDS: ReadonlySet<string> = new Set(['ReportAllocations', 'ReportForeignAllocations', 'ReportStore']);
const ROUTINE_ACTORS: ReadonlySet<string> = new Set(['drainer', 'provisioner', 'reconciler']);

function levels(): (command: string, actor: string) => 'info' | 'debug' {
  let [sinceMs, lines] = [-Infinity, 0];
  return (command, actor) => {
    if (ROUTINE_COMMANDS.has(command) || ROUTINE_ACTORS.has(actor)) return 'debug';
    const nowMs = performance.now();
    if (nowMs - sinceMs >= 1000) [sinceMs, lines] = [nowMs, 0];
    return ++lines > MAX_INFO_LINES_A_SECOND ? 'debug' : 'info';
  };
}

/** One line for each command that this process sends. */
export function logCommands(log: Pick<RegionLog, 'commands'>, logger: Logger): void {
  const levelFor = levels();
  log.commands.onEnded(({ fate: outcome, durationMs, ...command }) => {
    const level = levelFor(command.command, command.actor);
    const line = { ...command, outcome, durationMs: Math.round(durationMs * 10) / 10 };
    if (outcome === 'unknown' || outcome === 'unsent')
      logger[level === 'info' ? 'warn' : level](line, 'A command got no answer');
    // After the caller has the answer, which need not wait for a disk.
    else if (logger.isLevelEnabled(level)) setImmediate(() => logger[level](line, 'A command was answered'));
  });
}

/** One line for each commit that is read back while `instance` is the writer. */
export function logCommits(log: RegionLog, instance: string, logger: Logger): void {
  const levelFor = levels();
  log.onRecord((applied) => {
    if (!applied || log.state.position.writer?.instance !== instance) return;
    const { commandId, cause, actor, index, epoch, result, events } = applied.commit;
    const outcome = result.ok ? 'accepted' : 'refused';
    logger[levelFor(cause, actor)](
      { commandId, cause, actor, outcome, index, epoch, events: events.length },
      'Committed',
    );
  });
}
