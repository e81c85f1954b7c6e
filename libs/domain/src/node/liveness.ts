import { API_SIGNAL_INTERVAL_MS } from '../log/messages.js';
import type { State } from '../state/state.js';
import { isInTouch } from './model.js';

/** With no API heard for this long, silence says nothing about a node. */
const API_SILENCE_MS = 3 * API_SIGNAL_INTERVAL_MS;
/** Agents redial within 2 s, and then have to register and report. */
export const RECONNECT_PERIOD_MS = 5000;

/** When each node was last heard, by a clock that never jumps. Only the verdicts enter the log. */
export class Liveness {
  private readonly heardAtMs = new Map<string, number>();
  private apiHeardAtMs: number;
  /** Since when the writer has been able to hear nodes without a break. */
  private listeningSinceMs: number;

  constructor(
    private readonly nodeTimeoutMs: number,
    startMs: number,
  ) {
    this.apiHeardAtMs = startMs;
    this.listeningSinceMs = startMs;
  }

  hearApi(nodeIds: readonly string[], nowMs: number): void {
    if (nowMs - this.apiHeardAtMs > API_SILENCE_MS) this.listeningSinceMs = nowMs;
    this.apiHeardAtMs = nowMs;
    for (const nodeId of nodeIds) this.hearNode(nodeId, nowMs);
  }

  hearNode(nodeId: string, nowMs: number): void {
    this.heardAtMs.set(nodeId, nowMs);
  }

  /** Measured up to the last word from an API, so that an outage of the control plane marks no node down. */
  silentNodes(state: State): string[] {
    for (const nodeId of this.heardAtMs.keys()) if (!state.nodes.get(nodeId)) this.heardAtMs.delete(nodeId);
    const since = this.apiHeardAtMs - this.nodeTimeoutMs;
    if (this.listeningSinceMs > Math.min(since, this.apiHeardAtMs - RECONNECT_PERIOD_MS)) return [];
    return state.nodes
      .all()
      .filter(isInTouch)
      .map(({ id }) => id)
      .filter((id) => (this.heardAtMs.get(id) ?? -Infinity) < since)
      .sort();
  }

  /** How much longer deadlines must wait, so that nodes can first report what happened during an outage. */
  graceLeftMs(nowMs: number): number {
    const since = nowMs - this.apiHeardAtMs > API_SILENCE_MS ? nowMs : this.listeningSinceMs;
    return Math.max(0, since + RECONNECT_PERIOD_MS - nowMs);
  }
}
