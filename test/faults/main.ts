import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { check, PROMISES } from './check.js';
import { measure } from './measure.js';
import { Rig } from './rig.js';
import { Run } from './run.js';
import { schedule } from './schedule.js';

const MAX_SHOWN_BREACHES = 10;

interface Flags {
  readonly seed: number;
  readonly faults: number;
  readonly measure?: number;
  readonly brokerSession: number;
  readonly keep?: boolean;
}

function whole(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

function positive(text: string): number {
  if (whole(text) === 0) throw new InvalidArgumentError('Give 1 or more.');
  return Number(text);
}

function say(line: string): void {
  console.log(`${new Date().toISOString().slice(11, 21)} ${line}`);
}

function repeatOf({ seed, faults, measure: rounds, brokerSession }: Flags): string {
  const work = rounds ? `--measure ${rounds}` : `--seed ${seed} --faults ${faults}`;
  return `npm run test:faults -- ${work} --broker-session ${brokerSession}`;
}

/** Returns whether every promise was kept. */
async function runOn(rig: Rig, flags: Flags): Promise<boolean> {
  say(`Starting three brokers, Postgres, two of each service and three agents in ${rig.directory}`);
  await rig.start({ brokerSessionMs: flags.brokerSession });
  const rounds = flags.measure;
  const run = new Run(rig, rounds ? undefined : say);
  await run.operator.runJobs();
  if (!rounds) say(`Seed ${flags.seed}, ${flags.faults} faults`);
  await run.underLoad(() =>
    rounds ? measure(run, rounds, say) : run.injector.run(schedule(flags.seed, flags.faults)),
  );

  const history = await run.history();
  writeFileSync(join(rig.directory, 'history.json'), JSON.stringify({ ...history, failures: run.traffic.failures }));
  const { writes, reads, runs, records } = history;
  const answered = writes.filter(({ status }) => status === 200).length;
  say(`${answered} of ${writes.length} writes and ${reads.length} reads were answered; ${records.length} records`);
  say(`${run.operator.deployments} deployments, ${run.operator.drains} drains and ${runs.length} task processes`);
  const breaches = check(history);
  for (const [name, text] of Object.entries(PROMISES)) {
    const found = breaches.filter(({ promise }) => promise === name);
    console.log(`${found.length === 0 ? 'ok    ' : 'BROKEN'} ${text}${found.length > 0 ? ` (${found.length})` : ''}`);
    for (const { detail } of found.slice(0, MAX_SHOWN_BREACHES)) console.log(`         ${detail}`);
  }
  return breaches.length === 0;
}

async function main(flags: Flags): Promise<never> {
  const rig = new Rig();
  const interrupted = new Promise<'interrupted'>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve('interrupted'));
  });
  const finished = runOn(rig, flags).catch((error: unknown) => console.log(`The run failed: ${String(error)}`));
  const outcome = await Promise.race([interrupted, finished]);
  await rig.end();
  if (outcome && !flags.keep) rig.remove();
  else console.log(`Logs are in ${rig.directory}. Repeat with: ${repeatOf(flags)}`);
  process.exit(outcome === true ? 0 : 1);
}

await new Command('test:faults')
  .description('Kills, pauses and cuts off the parts of a real cluster under load, and checks what it promised.')
  .option('--seed <number>', 'chooses the faults; random unless given', whole, randomInt(1_000_000))
  .option('--faults <count>', 'how many faults', whole, 30)
  .option('--measure <rounds>', 'time single failovers instead, this many of each', positive)
  .option('--broker-session <ms>', "Kafka's broker.session.timeout.ms", positive, 3_000)
  .option('--keep', 'keep the logs of a clean run too')
  .action(main)
  .parseAsync();
