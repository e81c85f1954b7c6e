import {
  awaitsListing,
  dueCalls,
  joinAddressesOf,
  providerNameSchema,
  wouldChange,
  type Command,
  type DueCall,
  type ProviderName,
  type Result,
  type Shape,
  type State,
} from '#libs/domain';

/** Call `step` this often, for retries and listings, and also after each commit. */
export const STEP_MS = 500;
/** Creates and deletes that may be in flight at once. */
const MAX_CALLS = 8;
/** How often a provider is asked for machines that the log does not expect. */
const IDLE_LISTING_MS = 30_000;
const ADVANCE_GAP_MS = 100;

/** All that a provider is told of the machine to make. */
export interface Order extends Shape {
  readonly memberId: string;
  /** The managed pool. */
  readonly pool: string;
  /** From the spec; the provisioner adds its own default. */
  readonly joinAddresses: readonly string[];
}

/** Each call ends, in bounded time, by calling `done` once: with null, or with why it failed. */
export interface ProviderPort {
  /** Twice the longest that a create can take to have its effect, also one that failed or was cut short. */
  readonly lateMs: number;
  /** How often it is listed while a machine is expected to come or go. */
  readonly pollMs: number;
  create(order: Order, done: (error: string | null) => void): void;
  delete(memberId: string, done: (error: string | null) => void): void;
  list(done: (error: string | null, machineIds: string[]) => void): void;
}

export interface StewardHost {
  nowMs(): number;
  newId(): string;
  /** Calls `done` once the replica holds the answer, or with null if the outcome is unknown. */
  send(command: Command, done: (result: Result | null) => void): void;
  /** Undefined if this provisioner is not configured with it. */
  provider(name: ProviderName): ProviderPort | undefined;
}

/**
 * Makes the providers' machines match the log. It keeps nothing that a restart would miss: each call is idempotent on
 * the member's id, and is simply made again. It does no I/O of its own.
 */
export class Steward {
  private readonly busyMemberIds = new Set<string>();
  /** Infinite while a listing is in flight. */
  private readonly listedAtMs = new Map<ProviderName, number>();
  private advanceAtMs = 0;

  constructor(
    private readonly replica: State,
    private readonly host: StewardHost,
  ) {}

  step(): void {
    this.advance();
    for (const due of dueCalls(this.replica, this.host.nowMs())) {
      if (this.busyMemberIds.size < MAX_CALLS && !this.busyMemberIds.has(due.member.id)) this.call(due);
    }
    for (const name of providerNameSchema.options) this.list(name);
  }

  private inputs(): { nowMs: number; newId: () => string } {
    return { nowMs: this.host.nowMs(), newId: () => this.host.newId() };
  }

  private advance(): void {
    const command = { type: 'AdvanceFleet' } as const;
    if (this.host.nowMs() < this.advanceAtMs || !wouldChange(this.replica, command, this.inputs())) return;
    this.advanceAtMs = Infinity;
    // Paced, since a writer whose clock is behind, or that is waiting out an outage, may find nothing to do yet.
    this.host.send(command, () => (this.advanceAtMs = this.host.nowMs() + ADVANCE_GAP_MS));
  }

  private call({ call, member }: DueCall): void {
    const { id: memberId, pool, shape } = member;
    const provider = this.host.provider(shape.provider);
    const finish = (): void => void this.busyMemberIds.delete(memberId);
    const report = (error: string | null): void =>
      this.host.send({ type: 'ReportCall', memberId, call, error }, finish);
    this.busyMemberIds.add(memberId);
    if (!provider) return report(`the provisioner is not configured with the "${shape.provider}" provider`);
    if (call === 'delete') return provider.delete(memberId, report);
    const askedAtMs = this.host.nowMs();
    this.host.send({ type: 'BeginCreate', memberId, lateMs: provider.lateMs }, (result) => {
      // An answer that is old, as after a pause, no longer covers a call made now.
      const fresh = this.host.nowMs() - askedAtMs < provider.lateMs / 2;
      if (!result?.ok || !fresh) return finish();
      provider.create({ memberId, pool, ...shape, joinAddresses: joinAddressesOf(this.replica, pool) }, report);
    });
  }

  private list(name: ProviderName): void {
    const provider = this.host.provider(name);
    const asOf = { asOfIndex: this.replica.position.index, asOfMs: this.host.nowMs() };
    const intervalMs = provider && awaitsListing(this.replica, name) ? provider.pollMs : IDLE_LISTING_MS;
    if (!provider || asOf.asOfMs < (this.listedAtMs.get(name) ?? -Infinity) + intervalMs) return;
    const finish = (): void => void this.listedAtMs.set(name, this.host.nowMs());
    this.listedAtMs.set(name, Infinity);
    provider.list((error, machineIds) => {
      const command = { type: 'ReportListing', provider: name, ...asOf, machineIds, error } as const;
      if (wouldChange(this.replica, command, this.inputs())) this.host.send(command, finish);
      else finish();
    });
  }
}
