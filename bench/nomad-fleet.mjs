// Simulated Nomad clients, all in this one process: `node nomad-fleet.mjs RPC_PORT NODES.json`.
// They make the calls that a real client makes, but run no tasks and report without delay.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Connection } from './nomad-rpc.mjs';
import { inParallel, sleep, wallClock } from './util.mjs';

const LIFETIME_MS = 2 * 3600_000;
const MAX_ATTEMPTS = 100; // of one call
const PROBE_INTERVAL_MS = 100;
const MAX_PROBES = 6000;

const port = Number(process.argv[2]);
const specs = JSON.parse(readFileSync(process.argv[3], 'utf8'));

class SimulatedNode {
  #id = randomUUID();
  #secret = randomUUID();
  #connection = new Connection(port);
  #identity = '';
  #allocs = new Map(); // ID -> { modifyIndex, deploymentId, status }
  #unsent = new Map();
  #isSending = false;

  async start(spec) {
    await this.#call('Node.Register', { Node: nodeRecord(this.#id, this.#secret, spec), AuthToken: '' });
    await this.#heartbeat();
    void this.#watchAllocs(); // A rejection ends the process, which fails the run.
  }

  // Nomad accepts either the node's secret or its signed identity; the secret costs it far less CPU.
  // Heartbeats are the exception: given the secret, Nomad would sign a new identity for each.
  async #call(method, body) {
    for (let attempt = 1; ; attempt++) {
      try {
        const reply = await this.#connection.call(method, { AuthToken: this.#secret, ...body });
        this.#identity = reply.SignedIdentity ?? this.#identity;
        return reply;
      } catch (error) {
        if (attempt === MAX_ATTEMPTS) throw error;
        await serverIsReady(`${method}: ${error.message}`);
      }
    }
  }

  async #heartbeat() {
    const reply = await this.#call('Node.UpdateStatus', {
      NodeID: this.#id,
      Status: 'ready',
      AuthToken: this.#identity,
    });
    setTimeout(() => void this.#heartbeat(), reply.HeartbeatTTL / 1e6);
  }

  async #watchAllocs() {
    let index = 0;
    while (performance.now() < LIFETIME_MS) {
      const query = { NodeID: this.#id, SecretID: this.#secret, MinQueryIndex: index, AllowStale: index > 0 };
      const { Allocs: listed, Index } = await this.#call('Node.GetClientAllocs', query);
      if (Index <= index) continue; // The blocking query timed out.
      index = Index;
      const changed = Object.keys(listed ?? {}).filter((id) => listed[id] > (this.#allocs.get(id)?.modifyIndex ?? 0));
      if (changed.length === 0) {
        if (this.#allocs.size === 0) await emptyNodesTurn();
        continue;
      }
      const MinQueryIndex = Math.max(...changed.map((id) => listed[id])) - 1;
      const { Allocs } = await this.#call('Alloc.GetAllocs', { AllocIDs: changed, MinQueryIndex, AllowStale: true });
      for (const alloc of Allocs) this.#obey(alloc);
      void this.#sendUpdates();
    }
  }

  #obey(alloc) {
    const before = this.#allocs.get(alloc.ID);
    const status = alloc.DesiredStatus === 'run' ? 'running' : 'complete';
    this.#allocs.set(alloc.ID, { modifyIndex: alloc.AllocModifyIndex, deploymentId: alloc.DeploymentID, status });
    if (before?.status === status && before.deploymentId === alloc.DeploymentID) return;
    this.#unsent.set(alloc.ID, statusUpdate(alloc, status));
  }

  // One report in flight at a time, as on a real client, so that reports cannot overtake each other.
  async #sendUpdates() {
    if (this.#isSending || this.#unsent.size === 0) return;
    const updates = [...this.#unsent.values()];
    this.#unsent.clear();
    this.#isSending = true;
    await this.#call('Node.UpdateAlloc', { Alloc: updates });
    this.#isSending = false;
    void this.#sendUpdates();
  }
}

// Nomad wakes empty nodes when other nodes' allocations change. Real clients ask again at once, which
// on a few shared cores starves the scheduler, so empty nodes take turns at 1,000 calls a second.
let nextTurn = 0;
function emptyNodesTurn() {
  const now = performance.now();
  nextTurn = Math.max(nextTurn, now) + 1;
  return sleep(nextTurn - now);
}

// After an error the whole fleet waits on one probe, so that retries do not slow a recovering server.
const probeConnection = new Connection(port);
let probing;
function serverIsReady(reason) {
  probing ??= probe(reason).finally(() => (probing = undefined));
  return probing;
}

async function probe(reason) {
  console.error(`waiting for the server after ${reason}`);
  for (let i = 0; i < MAX_PROBES; i++) {
    await sleep(PROBE_INTERVAL_MS);
    if (await probeConnection.call('NodePool.List', {}).catch(() => false)) return;
  }
  throw new Error('the server did not come back');
}

function nodeRecord(id, secret, spec) {
  return {
    ID: id,
    SecretID: secret,
    Name: spec.name,
    Datacenter: spec.datacenter,
    NodePool: spec.pool,
    Status: 'initializing',
    Attributes: spec.attributes,
    Meta: spec.meta,
    Drivers: { raw_exec: { Detected: true, Healthy: true } },
    NodeResources: {
      Cpu: { CpuShares: spec.cpu, TotalCpuCores: 4, ReservableCpuCores: [0, 1, 2, 3] },
      Memory: { MemoryMB: spec.memory },
      Disk: { DiskMB: spec.disk },
      Networks: [{ Mode: 'host', Device: 'lo', IP: '127.0.0.1', CIDR: '127.0.0.1/32', MBits: 1000 }],
      NodeNetworks: [
        { Mode: 'host', Device: 'lo', Addresses: [{ Family: 'ipv4', Alias: 'default', Address: '127.0.0.1' }] },
      ],
    },
    ReservedResources: {},
  };
}

function statusUpdate(alloc, status) {
  const now = wallClock();
  const date = new Date(now);
  const event = (Type) => ({ Type, Time: BigInt(Math.round(now * 1000)) * 1000n });
  const task =
    status === 'running'
      ? { State: 'running', StartedAt: date, Events: [event('Received'), event('Started')] }
      : { State: 'dead', FinishedAt: date, Events: [event('Killed')] };
  return {
    ID: alloc.ID,
    NodeID: alloc.NodeID,
    ClientStatus: status,
    TaskStates: Object.fromEntries(Object.keys(alloc.AllocatedResources.Tasks).map((name) => [name, task])),
    DeploymentStatus: status === 'running' ? { Healthy: true, Timestamp: date } : null,
  };
}

setTimeout(() => process.exit(1), LIFETIME_MS);
await inParallel(specs, 64, (spec) => new SimulatedNode().start(spec));
