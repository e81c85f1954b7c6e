import { Command, InvalidArgumentError } from 'commander';
import type { Commit } from '#libs/domain';
import { SITUATIONS } from './invariants/checker.js';
import { World } from './world.js';

const PROGRESS_EVERY = 5000;

function whole(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

function printCommit({ index, time, epoch, actor, cause, result, events }: Commit, region: string): void {
  const when = new Date(time).toISOString().slice(14, 23);
  console.log(
    `${region} #${index} ${when} epoch ${epoch} ${actor} ${cause}${result.ok ? '' : ` refused: ${result.message}`}`,
  );
  for (const { type, ...fields } of events) console.log(`    ${type} ${JSON.stringify(fields)}`);
}

function commitsOf({ regions }: World): number {
  return regions.reduce((sum, { checker }) => sum + checker.state.position.index, 0);
}

/** Returns whether every run kept every invariant. */
function simulate(first: number, count: number, trace: boolean): boolean {
  const met = new Map(SITUATIONS.map((name) => [name, 0]));
  let commits = 0;
  for (let seed = first; seed < first + count; seed++) {
    const world = new World(seed, trace ? printCommit : undefined);
    try {
      world.run();
    } catch (error) {
      console.log(`Seed ${seed} failed at commit ${commitsOf(world)}: ${String(error)}`);
      console.log(`Replay it with: npm run simulate -- --seed ${seed}`);
      return false;
    }
    commits += commitsOf(world);
    for (const name of new Set(world.regions.flatMap(({ checker }) => [...checker.met])))
      met.set(name, (met.get(name) ?? 0) + 1);
    if ((seed - first + 1) % PROGRESS_EVERY === 0) console.log(`Seeds ${first} to ${seed} are clean.`);
  }
  console.log(`${count} seeds from ${first} are clean, in ${commits} commits. Runs in which`);
  for (const [name, runs] of met) console.log(`${String(runs).padStart(8)}  ${name}`);
  return true;
}

new Command('simulate')
  .description(
    'Runs the real writer, drainer and provisioner against simulated nodes and faults, and checks every step.',
  )
  .argument('[count]', 'how many seeds to run', whole, 1000)
  .option('--count <count>', 'the same as the argument', whole)
  .option('--from <seed>', 'the first seed', whole, 1)
  .option('--seed <seed>', 'replay one seed, and print its commits', whole)
  .action((argument: number, { count = argument, from, seed }: { count?: number; from: number; seed?: number }) => {
    const clean = seed === undefined ? simulate(from, count, false) : simulate(seed, 1, true);
    process.exitCode = clean ? 0 : 1;
  })
  .parse();
