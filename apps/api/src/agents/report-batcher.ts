import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { foldReports, type AllocationReport } from '#libs/domain';
import type { RegionLog } from '#libs/log';

/** A command takes no further node once it holds this much, which keeps its commit far under the log's limit. */
const FULL_COMMAND_BYTES = 512 * 1024;
const RETRY_MS = 500;

/** A commit of more nodes' reports than this is by `agents`. Each event still names its allocation, and so its node. */
const MAX_NAMED_NODES = 4;

interface NodeBatch {
  readonly nodeId: string;
  readonly reports: AllocationReport[];
  readonly bytes: number;
  readonly onRecorded: () => void;
  /** It was in a command that was refused. Sent alone, it can hold up no other node. */
  suspect: boolean;
}

function actorOf(batches: readonly NodeBatch[]): string {
  return batches.length > MAX_NAMED_NODES ? 'agents' : batches.map(({ nodeId }) => `node:${nodeId}`).join(', ');
}

/**
 * Gathers the reports of all nodes into one command at a time. It holds at most one batch per connected node, since an
 * agent keeps its later reports, the latest per allocation, until that batch is recorded.
 */
export class ReportBatcher {
  private readonly waiting = new Map<string, NodeBatch>();
  private sending = false;

  constructor(
    private readonly log: Pick<RegionLog, 'send'>,
    private readonly logger: Logger,
  ) {}

  add(nodeId: string, reports: AllocationReport[], bytes: number, onRecorded: () => void): void {
    this.waiting.set(nodeId, { nodeId, reports, bytes, onRecorded, suspect: false });
    if (!this.sending) void this.sendAll();
  }

  /** For a node that has gone: it sends its reports again wherever it connects. */
  forget(nodeId: string): void {
    this.waiting.delete(nodeId);
  }

  private async sendAll(): Promise<void> {
    this.sending = true;
    while (this.waiting.size > 0) {
      const batches = this.nextCommand();
      const recorded = await this.record(batches);
      for (const batch of batches.filter((each) => this.waiting.get(each.nodeId) === each)) {
        this.waiting.delete(batch.nodeId);
        if (recorded) batch.onRecorded();
        else this.waiting.set(batch.nodeId, batch);
      }
      if (!recorded) await sleep(RETRY_MS, undefined, { ref: false });
    }
    this.sending = false;
  }

  private nextCommand(): NodeBatch[] {
    const batches: NodeBatch[] = [];
    let bytes = 0;
    for (const batch of this.waiting.values()) {
      if (batch.suspect) return batches.length > 0 ? batches : [batch];
      batches.push(batch);
      bytes += batch.bytes;
      if (bytes >= FULL_COMMAND_BYTES) break;
    }
    return batches;
  }

  private async record(batches: readonly NodeBatch[]): Promise<boolean> {
    const nodes = batches.map(({ nodeId, reports }) => ({ nodeId, reports: foldReports(reports) }));
    try {
      const { result } = await this.log.send({ type: 'ReportAllocations', nodes }, actorOf(batches));
      if (result.ok) return true;
      for (const batch of batches) batch.suspect = true;
      const nodeIds = nodes.map((node) => node.nodeId);
      this.logger.error({ nodeIds, reason: result.message }, 'Reports were refused, and will be sent again');
    } catch (error) {
      this.logger.warn({ reason: String(error) }, 'Reports were not answered, and will be sent again');
    }
    return false;
  }
}
