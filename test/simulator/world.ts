import type { Commit } from '#libs/domain';
import { Clock } from './clock.js';
import { Federation } from './federation.js';
import { Random } from './random.js';
import { Region } from './region.js';
import { ensure, type Surroundings } from './surroundings.js';

const STORM_MS = 45_000;
/** Longer than any deadline or delay in a simulated job. */
const QUIET_MS = 45_000;
/** Longer than the provisioner's longest back-off. */
const MANAGED_QUIET_MS = 65_000;
const MAX_SETTLING_MS = 60 * 60_000;

/** One seeded run: a storm of operations and faults, then calm until nothing moves. */
export class World implements Surroundings {
  readonly clock = new Clock();
  readonly random: Random;
  readonly regions: Region[];
  stormy = false;
  private readonly home: Region;
  private readonly federation: Federation | undefined;

  constructor(seed: number, onCommit?: (commit: Commit, region: string) => void) {
    const random = (this.random = new Random(seed));
    this.home = new Region(this, { name: 'east', managed: random.chance(0.3), onCommit });
    const follower =
      random.chance(0.15) &&
      new Region(this, { name: 'west', authority: 'east', managed: random.chance(0.3), onCommit });
    this.regions = follower ? [this.home, follower] : [this.home];
    this.federation = follower ? new Federation(this, this.home, follower) : undefined;
  }

  run(): void {
    this.setUp();
    this.stormy = true;
    for (const endMs = this.clock.nowMs + STORM_MS; this.clock.nowMs < endMs;) {
      this.stir();
      this.clock.runFor(this.random.pick(0, 5, 200, 1500, 3000, 6000));
    }
    this.stormy = false;
    this.settle();
    for (const region of this.regions) region.checkAtRest();
    this.federation?.checkAtRest();
  }

  private setUp(): void {
    this.home.api.send({ type: 'ApplyNamespace', name: 'team', description: '', meta: {} }, 'operator');
    for (const region of this.regions) region.addFirstMachines();
    this.clock.runFor(this.home.options.managed ? 8000 : 2000);
    for (let left = this.random.between(1, 2); left > 0; left--) {
      for (const region of this.regions) region.runNewJob();
      this.clock.runFor(this.random.pick(100, 4000, 9000));
    }
  }

  private stir(): void {
    if (this.random.chance(0.5)) this.federation?.stir();
    const region = this.random.any(this.regions);
    if (this.random.chance(0.7)) region?.operate();
    else region?.breakSomething();
  }

  private settle(): void {
    const startMs = this.clock.nowMs;
    const isQuiet = ({ checker, options }: Region): boolean =>
      this.clock.nowMs - Math.max(checker.lastChangeMs, startMs) >= (options.managed ? MANAGED_QUIET_MS : QUIET_MS) &&
      !checker.state.membersByPhase.get('joining').some(({ abandoned }) => !abandoned);
    do {
      this.clock.runFor(5000);
      ensure(this.clock.nowMs - startMs < MAX_SETTLING_MS, 5, () => 'the cluster never comes to rest');
    } while (!this.regions.every(isQuiet));
  }
}
