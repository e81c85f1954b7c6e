import type { NodeProfile } from '#libs/domain';
import type { Order, ProviderPort } from '../../apps/provisioner/src/steward.js';
import type { Process } from './clock.js';
import type { Machine } from './machine.js';
import type { Surroundings } from './surroundings.js';

const LATE_MS = 16_000;

/** A provider that, in a storm, is slow, fails, and acts on calls that it has said it failed. */
export class Cloud {
  /** The ids of the machines that exist. */
  readonly existing = new Set<string>();
  readonly strays = new Set<string>();
  /** Members whose machine came later than any provider should allow, and so may outlive their release for a while. */
  readonly belated = new Set<string>();
  /** Told of each machine as it is destroyed. */
  onDestroy: (memberId: string) => void = () => {};

  constructor(
    private readonly world: Surroundings,
    private readonly machines: readonly Machine[],
    private readonly boot: (profile: Partial<NodeProfile>) => void,
  ) {}

  addStray(): void {
    const id = this.world.random.id();
    this.strays.add(id);
    this.existing.add(id);
  }

  /** Calls go on when their caller crashes; only the answers are lost. */
  portFor(caller: Process): ProviderPort {
    const { random } = this.world;
    const call = (act: () => void, done: (error: string | null) => void): void => {
      const { stormy, clock } = this.world;
      const fails = stormy && random.chance(0.25);
      const tookMs = random.between(5, stormy && random.chance(0.3) ? 5000 : 300);
      if (!fails) clock.after(tookMs, act);
      else if (random.chance(0.5)) clock.after(random.between(5, LATE_MS / 2 - 1000), act);
      clock.after(tookMs, () => caller.after(1, () => done(fails ? 'timed out' : null)));
    };
    return {
      lateMs: LATE_MS,
      pollMs: 2000,
      create: (order, done) => {
        if (!this.world.stormy || !random.chance(0.06)) return call(() => this.create(order), done);
        this.belated.add(order.memberId);
        this.world.clock.after(random.between(LATE_MS, 40_000), () => this.create(order));
        caller.after(500, () => done('timed out'));
      },
      delete: (memberId, done) =>
        call(() => this.world.clock.after(random.pick(0, 0, 4000), () => this.destroy(memberId)), done),
      list: (done) => {
        const ids = [...this.existing];
        call(
          () => {},
          (error) => done(error, error === null ? ids : []),
        );
      },
    };
  }

  private create({ memberId, pool, joins, datacenter, resources }: Order): void {
    if (this.existing.has(memberId)) return;
    const { clock, random, stormy } = this.world;
    this.existing.add(memberId);
    if (stormy && random.chance(0.05)) return clock.after(3000, () => this.existing.delete(memberId));
    if (stormy && random.chance(0.004)) return;
    clock.after(random.between(100, stormy ? 12_000 : 2000), () => {
      if (this.existing.has(memberId)) this.boot({ memberId, name: pool, pool: joins, datacenter, resources });
    });
  }

  private destroy(memberId: string): void {
    if (!this.existing.delete(memberId)) return;
    this.onDestroy(memberId);
    for (const machine of this.machines) if (machine.profile.memberId === memberId) machine.cutOffUntilMs = Infinity;
  }
}
