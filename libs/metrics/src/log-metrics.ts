import { Counter, Histogram, type Registry } from 'prom-client';
import type { EndedCommand, RegionLog } from '#libs/log';
import type { Gauge } from './gauge.js';

/** From a warm append to the longest that a sender waits. */
const LATENCY_BUCKETS_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20];
const FATES: readonly EndedCommand['fate'][] = ['accepted', 'refused', 'unknown', 'unsent'];

export function logGauges(log: RegionLog): Gauge[] {
  const { state } = log;
  return [
    {
      name: 'drover_log_index',
      help: 'The last commit that this replica has applied',
      read: () => state.position.index,
    },
    {
      name: 'drover_replica_lag_records',
      help: 'Records of the log that this replica has yet to apply; absent while the log cannot be reached',
      read: () => log.recordsBehind(),
    },
    {
      name: 'drover_commands_in_flight',
      help: 'Commands that this process has sent, and that await their commit',
      read: () => log.commands.inFlight,
    },
    { name: 'drover_writer_epoch', help: 'Rises by one with each takeover', read: () => state.position.epoch },
    {
      name: 'drover_writer_info',
      help: 'The reconciler that took over last',
      label: 'writer',
      read: () => (state.position.writer ? new Map([[state.position.writer.instance, 1]]) : undefined),
    },
  ];
}

export function countCommands(log: RegionLog, registry: Registry): void {
  const registers = [registry];
  const latency = new Histogram({
    name: 'drover_commit_latency_seconds',
    help: 'From sending a command until its commit is read back from the log',
    buckets: LATENCY_BUCKETS_SECONDS,
    registers,
  });
  const commands = new Counter({
    name: 'drover_commands_total',
    help: 'Commands of this process, by what became of them',
    labelNames: ['outcome'],
    registers,
  });
  for (const outcome of FATES) commands.inc({ outcome }, 0);
  log.commands.onEnded(({ fate, durationMs }) => {
    commands.inc({ outcome: fate });
    if (fate === 'accepted' || fate === 'refused') latency.observe(durationMs / 1000);
  });
}
