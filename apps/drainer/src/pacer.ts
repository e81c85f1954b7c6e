import {
  concernsDrainer,
  proposeDrainSteps,
  StalledServices,
  type Change,
  type DrainStep,
  type Inputs,
  type State,
} from '#libs/domain';

/** A proposal that the writer passed over, or never answered, is made again after this. */
const RETRY_MS = 500;

/** Says what to propose and when. It keeps nothing that a restart would miss, and does no I/O. */
export class Pacer {
  /** When the state next needs a look; null while only a commit can change the answer. */
  wakeAtMs: number | null = 0;
  private readonly stalled = new StalledServices();
  private awaitingAnswer = false;
  private lastProposal = '';
  private repeatAtMs = 0;

  constructor(private readonly replica: State) {}

  observe(changes: readonly Change[]): void {
    this.stalled.observe(changes);
    if (concernsDrainer(this.replica, changes)) this.wakeAtMs = 0;
  }

  /** The steps to send now, if any. One proposal is in flight at a time: report its end to `answered`. */
  takeProposal(inputs: Inputs): DrainStep[] | null {
    if (this.awaitingAnswer || this.wakeAtMs === null || this.wakeAtMs > inputs.nowMs) return null;
    const { steps, wakeAtMs } = proposeDrainSteps(this.replica, inputs, this.stalled);
    const proposal = JSON.stringify(steps);
    // The writer's clock may be behind, or it may be waiting out an outage before it enforces a deadline.
    const repeated = steps.length > 0 && proposal === this.lastProposal && inputs.nowMs < this.repeatAtMs;
    this.wakeAtMs = repeated ? this.repeatAtMs : wakeAtMs;
    if (steps.length === 0 || repeated) return null;
    this.lastProposal = proposal;
    this.awaitingAnswer = true;
    return steps;
  }

  answered(nowMs: number): void {
    this.awaitingAnswer = false;
    this.repeatAtMs = nowMs + RETRY_MS;
    this.wakeAtMs = 0;
  }
}
