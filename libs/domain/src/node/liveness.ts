import { API_SIGNAL_INTERVAL_MS } from '../log/messages.js';
import type { State } from '../state/state.js';
import { isInTouch } from './model.js';

/** With no API heard for this long, silence says nothing about a node. */
const API_SILENCE_MS = 3 * API_SIGNAL_INTERVAL_MS;
/** Agents redial within 2 s, and then have to register and report. */
export const RECONNECT_PERIOD_MS = 5000;
/** An agent takes this long to notice that its API hangs, and to dial the next. */
const MOVE_PERIOD_MS = 12_000;

interface Hearing {
  readonly atMs: number;
  /** The instance that the node is connected to. */
  readonly api?: string;
}

/** When each node was last heard, by a clock that never jumps. Only the verdicts enter the log. */
export class Liveness {
  private readonly hearings = new Map<string, Hearing>();
  private readonly instancesHeardAtMs = new Map<string, number>();
  private apiHeardAtMs: number;
  /** Since when the writer has been able to hear nodes without a break. */
  private listeningSinceMs: number;
  /** The last look found nobody silent, and only word from an API can change that. */
  private allWereHeard = false;

  constructor(
    private readonly nodeTimeoutMs: number,
    startMs: number,
  ) {
    this.apiHeardAtMs = startMs;
    this.listeningSinceMs = startMs;
  }

  hearApi(nodeIds: readonly string[], nowMs: number, api?: string): void {
    if (nowMs - this.apiHeardAtMs > API_SILENCE_MS) this.listeningSinceMs = nowMs;
    this.apiHeardAtMs = nowMs;
    this.allWereHeard = false;
    if (api !== undefined) {
      // An instance that was away has yet to hear its nodes, or has dropped them just now.
      const wasAway = nowMs - (this.instancesHeardAtMs.get(api) ?? nowMs) > API_SILENCE_MS;
      for (const [nodeId, hearing] of wasAway ? this.hearings : [])
        if (hearing.api === api) this.hearNode(nodeId, nowMs);
      this.instancesHeardAtMs.set(api, nowMs);
    }
    for (const nodeId of nodeIds) this.hearings.set(nodeId, { atMs: nowMs, api });
  }

  hearNode(nodeId: string, nowMs: number): void {
    this.hearings.set(nodeId, { atMs: nowMs });
  }

  /** Measured up to the last word from an API, so that an outage of the control plane marks no node down. */
  silentNodes(state: State): string[] {
    if (this.allWereHeard) return [];
    if (this.hearings.size > state.nodes.size) {
      for (const nodeId of this.hearings.keys()) if (!state.nodes.get(nodeId)) this.hearings.delete(nodeId);
    }
    const since = this.apiHeardAtMs - this.nodeTimeoutMs;
    for (const [api, atMs] of this.instancesHeardAtMs)
      if (atMs + MOVE_PERIOD_MS < since) this.instancesHeardAtMs.delete(api);
    if (this.listeningSinceMs > Math.min(since, this.apiHeardAtMs - RECONNECT_PERIOD_MS)) return [];
    const silent = state.nodes
      .all()
      .filter(isInTouch)
      .map(({ id }) => id)
      .filter((id) => this.silentSinceMs(id) < since)
      .sort();
    this.allWereHeard = silent.length === 0;
    return silent;
  }

  /** How much longer deadlines must wait, so that nodes can first report what happened during an outage. */
  graceLeftMs(nowMs: number): number {
    const since = nowMs - this.apiHeardAtMs > API_SILENCE_MS ? nowMs : this.listeningSinceMs;
    return Math.max(0, since + RECONNECT_PERIOD_MS - nowMs);
  }

  /** A node whose instance has fallen silent is not to blame until it has had time to move. */
  private silentSinceMs(nodeId: string): number {
    const { atMs = -Infinity, api = '' } = this.hearings.get(nodeId) ?? {};
    const instanceMs = this.instancesHeardAtMs.get(api) ?? Infinity;
    return this.apiHeardAtMs - instanceMs > API_SILENCE_MS ? instanceMs + MOVE_PERIOD_MS : atMs;
  }
}
