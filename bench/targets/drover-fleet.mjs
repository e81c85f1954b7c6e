// Simulated nodes that speak the agent's protocol, one connection each, and run no tasks.
// usage: node drover-fleet.mjs URL NODES.json
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { WebSocket } from 'ws';
import { AGENT_PATH, agentMessages, HEARTBEAT_INTERVAL_MS } from '#libs/client';
import { NODE_VERSION } from '#libs/domain';
import { compileForBursts } from '../../dist/apps/cli/src/service/compiler.js';
import { GROUP } from '../specs.mjs';
import { inParallel, wallClock } from '../util.mjs';

/** As a real agent: it dials again soon, and slows to two seconds. */
const REDIAL_MS = { first: 100, max: 2000 };
const JOINING_AT_ONCE = 200;

function profileOf({ name, datacenter, pool, cpu, memory, disk, attributes, meta }) {
  return {
    v: NODE_VERSION,
    name,
    datacenter,
    pool,
    nodeClass: '',
    address: '127.0.0.1',
    hostId: name,
    agentVersion: '1.0.0',
    memberId: null,
    attributes,
    meta,
    drivers: ['raw_exec'],
    bridge: false,
    hostVolumes: [],
    resources: { cpuMhz: cpu, memoryMiB: memory, diskMiB: disk },
    reserved: { cpuMhz: 0, memoryMiB: 0, diskMiB: 0 },
    dynamicPorts: { min: 20_000, max: 32_000 },
  };
}

/** The report that answers an assignment at once: running and healthy, or complete. */
function reportOn({ allocId, desired, healthWatch, reportSeq }, last) {
  const runs = desired === 'run';
  const timeMs = wallClock();
  const task = last?.tasks[0] ?? {
    name: GROUP,
    failed: false,
    restarts: 0,
    startedAtMs: timeMs,
    lastRestartMs: null,
    events: [
      { type: 'Received', timeMs, message: 'Task received by client' },
      { type: 'Started', timeMs, message: 'Task started by client' },
    ],
  };
  return {
    allocId,
    seq: Math.max(reportSeq, last?.seq ?? 0) + 1,
    status: runs ? 'running' : 'complete',
    description: runs ? 'Tasks are running' : 'All tasks have completed',
    serving: runs,
    health: healthWatch && { round: healthWatch.round, healthy: true },
    tasks: [{ ...task, state: runs ? 'running' : 'dead', finishedAtMs: runs ? null : timeMs }],
    services: [],
  };
}

function needsReport({ desired, healthWatch }, last) {
  if (!last) return true;
  return desired === 'run' ? last.health?.round !== healthWatch?.round : last.status !== 'complete';
}

class SimulatedNode {
  #identity = { nodeId: randomUUID(), secret: randomUUID() };
  #latest = new Map(); // allocation ID -> its last report
  #unsent = new Set(); // allocation IDs
  #awaitsRecording = true;
  #seen = null;
  #failures = 0;
  #socket;

  constructor(url, spec) {
    this.url = url;
    this.profile = profileOf(spec);
  }

  /** Resolves once it has first registered. */
  join() {
    return new Promise((resolve) => this.#dial(resolve));
  }

  #dial(onRegistered) {
    const socket = (this.#socket = new WebSocket(this.url, { perMessageDeflate: false, skipUTF8Validation: true }));
    let heartbeat;
    socket.on('open', () => {
      this.#send({
        type: 'Hello',
        ...this.#identity,
        profile: this.profile,
        reports: [],
        seen: this.#seen,
        store: null,
      });
      heartbeat = setInterval(() => this.#send({ type: 'Heartbeat' }), HEARTBEAT_INTERVAL_MS);
    });
    socket.on('message', (data) => this.#receive(JSON.parse(data), onRegistered));
    socket.on('error', () => {}); // It closes too.
    socket.on('close', () => {
      clearInterval(heartbeat);
      this.#awaitsRecording = true;
      const waitMs = Math.min(REDIAL_MS.first * 1.5 ** this.#failures++, REDIAL_MS.max) * (1 - Math.random() / 4);
      setTimeout(() => this.#dial(onRegistered), waitMs);
    });
  }

  #receive(message, onRegistered) {
    if (message.type === 'Refused') throw new Error(`${this.profile.name} was refused: ${message.reason}`);
    if (message.type === 'Assignments') this.#take(message);
    if (message.full) {
      this.#failures = 0;
      onRegistered();
    }
    if (message.full || message.type === 'ReportsRecorded') this.#awaitsRecording = false;
    if (this.#awaitsRecording || this.#unsent.size === 0) return;
    this.#send({ type: 'Reports', reports: [...this.#unsent].map((allocId) => this.#latest.get(allocId)) });
    this.#unsent.clear();
    this.#awaitsRecording = true;
  }

  #take({ mark, full, assignments, removedIds }) {
    this.#seen = mark;
    for (const assignment of assignments) {
      const { allocId, reportSeq } = assignment;
      const last = this.#latest.get(allocId);
      if (needsReport(assignment, last)) this.#latest.set(allocId, reportOn(assignment, last));
      if (this.#latest.get(allocId) !== last || (full && last.seq > reportSeq)) this.#unsent.add(allocId);
    }
    for (const allocId of removedIds) {
      this.#latest.delete(allocId);
      this.#unsent.delete(allocId);
    }
  }

  #send(message) {
    this.#socket.send(JSON.stringify(agentMessages.stamp(message)));
  }
}

// As a real agent does.
compileForBursts();
const [url, file] = process.argv.slice(2);
const socketUrl = url.replace(/^http/, 'ws') + AGENT_PATH;
await inParallel(JSON.parse(readFileSync(file, 'utf8')), JOINING_AT_ONCE, (spec) =>
  new SimulatedNode(socketUrl, spec).join(),
);
