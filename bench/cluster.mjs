// One running target with its fleet, and a record of what it has been asked to do.
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Api } from './api.mjs';
import { killAll, startProcess } from './processes.mjs';
import { GROUP, countOf, nodeSpecs } from './specs.mjs';
import { check, inParallel, sleep, sum, withTimeout } from './util.mjs';

export class Cluster {
  jobs = new Map(); // job ID -> the job as last submitted
  nodes = new Map(); // node ID -> its spec
  drained = new Set(); // node IDs
  #root = mkdtempSync(join(tmpdir(), 'bench-'));
  #fail;
  #failure = new Promise((_, reject) => (this.#fail = reject));

  constructor(scale) {
    this.scale = scale;
    this.dir = join(this.#root, 'data');
    chmodSync(this.#root, 0o755); // Postgres may run as another user.
    this.#failure.catch(() => {});
  }

  // Fails as soon as `work` runs out of time or one of the target's processes dies.
  bounded(what, work) {
    return withTimeout(Promise.race([work, this.#failure]), this.scale.limit, async () => {
      const notes = [`${what} took more than ${this.scale.limit} s`, await this.#progress(), this.api?.waitingOn];
      return notes.filter(Boolean).join('; ');
    });
  }

  async #progress() {
    const jobs = await withTimeout(this.api?.get('/v1/jobs'), 10).catch(() => undefined);
    return jobs && `${sum(jobs.map((job) => job.JobSummary?.Summary?.[GROUP]?.Running ?? 0))} allocations were running`;
  }

  async start(target, port) {
    await checkPortIsFree(port);
    const scratch = join(this.#root, 'scratch');
    for (const dir of [this.dir, scratch]) mkdirSync(dir);
    const spawn = (name, command, args, options) => {
      const logFile = join(scratch, `${name}.log`);
      const onDeath = (outcome) =>
        this.#fail(new Error(`${name} ended (${outcome}):\n${readFileSync(logFile, 'utf8').slice(-1500)}`));
      return startProcess(command, args, { ...options, logFile, onDeath });
    };
    this.system = await target.start({ dir: this.dir, scratch, port, spawn });
    this.api = new Api(this.system.url);
    await this.api.retry(() => this.api.get('/v1/nodes'), 100);

    const specs = nodeSpecs(this.scale.nodes);
    this.fleet = await this.system.startFleet({ nodes: specs });
    const areReady = (nodes) => nodes.filter((node) => node.Status === 'ready').length === specs.length;
    const specsByName = new Map(specs.map((spec) => [spec.name, spec]));
    for (const node of await this.api.watch('/v1/nodes', areReady, 500)) {
      check(specsByName.has(node.Name), `unknown node ${node.Name}`);
      this.nodes.set(node.ID, specsByName.get(node.Name));
    }
  }

  async submit(jobs) {
    await inParallel(jobs, 16, async (job) => {
      await this.api.post('/v1/jobs', { Job: job });
      this.jobs.set(job.ID, job);
    });
  }

  // Waits until every job's summary shows its full count running and satisfies `also`.
  // To stay cheap, it follows one unfinished job at a time and lists them all only in between.
  async waitUntilRunning(jobs, also = () => true) {
    const isDone = (job, summary) => {
      const counts = summary?.Summary?.[GROUP];
      return counts?.Running === countOf(job) && also(job, counts);
    };
    let waiting = jobs;
    while (waiting.length > 0) {
      const last = waiting.at(-1);
      await this.api.watch(`/v1/job/${last.ID}/summary`, (summary) => isDone(last, summary));
      if (waiting.length === 1) return;
      const summaries = new Map((await this.api.get('/v1/jobs')).map((job) => [job.ID, job.JobSummary]));
      waiting = waiting.filter((job) => job !== last && !isDone(job, summaries.get(job.ID)));
    }
  }

  // Lets earlier work finish, so that it is not charged to the next workload.
  async settle() {
    await this.api.watch(
      '/v1/deployments',
      (all) => all.every(({ Status }) => !['pending', 'running'].includes(Status)),
      500,
    );
    await sleep(1000);
  }

  async stop() {
    this.api?.close();
    const stopSystem = async () => this.system?.stop();
    await withTimeout(stopSystem(), 20, () => 'stop() took more than 20 s').catch((error) =>
      console.error(error.message),
    );
    await killAll();
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 5 });
  }
}

// Otherwise the harness could end up driving some other server.
function checkPortIsFree(port) {
  return new Promise((resolve, reject) => {
    const server = net.createServer();
    server.on('error', () => reject(new Error(`port ${port} is in use; choose another with --port`)));
    server.listen(port, '127.0.0.1', () => server.close(resolve));
  });
}
