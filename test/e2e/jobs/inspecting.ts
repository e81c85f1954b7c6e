import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { findNomad } from '../../support/nomad.js';
import { job, web, worker } from '../testing/job-files.js';
import { idsOf, short } from '../testing/operator.js';

/** Runs a command that follows something, until `use` is done with its output. */
async function following(operator, args: string[], use: (shows: (text: string) => Promise<unknown>) => Promise<void>) {
  const cli = spawn(await findNomad(), args, { env: { NOMAD_ADDR: operator.cluster.url } });
  const closed = once(cli, 'close');
  let output = '';
  cli.stdout.on('data', (text) => (output += text));
  await use((text) => operator.cluster.until(() => output === text)).finally(() => cli.kill());
  await closed;
}

export function inspecting(operator) {
  const nomad = (...args) => operator.nomad(...args);

  test.concurrent('an allocation is entered, browsed, followed, signalled and measured', async () => {
    const script = "trap 'echo hup' HUP; echo up; while :; do sleep 0.2; done";
    await operator.run(job('inspected', worker({ script })));
    const [{ ID, NodeID }] = await operator.untilRunning('inspected', 1);
    const id = short(ID);
    const exec = (input, line) => operator.cluster.nomadWith({ input }, 'alloc', 'exec', id, 'sh', '-c', line);

    const entered = await exec('one\ntwo\n', 'tee local/notes; echo $NOMAD_JOB_ID >&2; exit 3');
    expect(entered).toMatchObject({ code: 3, stdout: 'one\ntwo\n', stderr: 'inspected\n' });
    expect(await nomad('alloc', 'fs', id, 'main/local')).toMatch(/^-rw\S+ +8 B .* notes$/m);
    expect(await nomad('alloc', 'fs', '-tail', '-n', '1', id, 'main/local/notes')).toBe('two\n');
    expect((await operator.cluster.nomad('alloc', 'fs', id, 'main/secrets')).output).toContain('403');

    await following(operator, ['alloc', 'fs', '-f', id, 'main/local/notes'], async (shows) => {
      await shows('one\ntwo\n');
      await exec('', 'echo three >> local/notes');
      await shows('one\ntwo\nthree\n');
    });
    await following(operator, ['alloc', 'logs', '-f', '-stdout', id], async (shows) => {
      await shows('up\n');
      await nomad('alloc', 'signal', '-s', 'SIGHUP', id);
      await shows('up\nhup\n');
    });

    expect(await nomad('alloc', 'status', '-stats', id)).toMatch(/^\d+\/20 MHz +[\d.]+ [KM]iB\/32 MiB[^]*^CPU Stats$/m);
    expect(await nomad('node', 'status', '-stats', short(NodeID))).toMatch(
      /^Host Resource Utilization\n.*\n.* MHz .*B +.*B\/.*B$[^]*^Disk Stats$/m,
    );
  });

  test.concurrent('job restart restarts in place, with -all-tasks the prestart too, or reschedules', async () => {
    const prestart = `task "init" {
      driver = "raw_exec"
      lifecycle { hook = "prestart" }
      config {
        command = "echo"
        args    = ["ran"]
      }
    }`;
    await operator.run(job('bounced', worker({ group: prestart })));
    const [{ ID }] = await operator.untilRunning('bounced', 1);
    const restart = (...flags) => nomad('job', 'restart', '-yes', '-on-error=fail', ...flags, 'bounced');

    await restart();
    await operator.untilAllocations('bounced', ([only]) => only.TaskStates.main.Restarts === 1);
    expect(await nomad('alloc', 'logs', ID, 'init')).toBe('ran\n');
    await restart('-all-tasks');
    await operator.cluster.until(async () => (await nomad('alloc', 'logs', ID, 'init')) === 'ran\nran\n');
    await restart('-reschedule');
    expect(await operator.untilRunning('bounced', 1)).toMatchObject([{ PreviousAllocation: ID }]);
  });

  test.concurrent('lists are filtered and paged', async () => {
    for (const name of ['paged-a', 'paged-b']) {
      await operator.run(job(name, web('paged')), '-detach');
      await operator.cluster.put(`/v1/var/${name}`, { Items: { key: 'value' } });
    }
    const allocs = [...(await operator.untilRunning('paged-a', 1)), ...(await operator.untilRunning('paged-b', 1))];
    await operator.cluster.until(async () => (await operator.copies('paged')).length === 2);

    /** The first match of `row` on each page. The CLI says how to get the next. */
    async function pages(row: RegExp, command: string[], filter: string, ...rest: string[]): Promise<string[]> {
      const rows: string[] = [];
      for (let from: string[] | undefined = []; from;) {
        const { code, stdout, output } = await operator.cluster.nomad(
          ...command,
          '-per-page=1',
          ...from,
          '-filter',
          filter,
          ...rest,
        );
        expect([code, stdout.match(new RegExp(row, 'gm'))?.length, output]).toEqual([0, 1, output]);
        rows.push(new RegExp(row, 'm').exec(stdout)![0]);
        const token = /(?:-page-token[= ]|Next page token: )(\S+)/.exec(output)?.[1];
        from = token ? ['-page-token', token] : undefined;
      }
      return rows.sort();
    }
    const [ofJobs, shortId] = ['JobID matches "^paged-"', /^[0-9a-f]{8}(?= )/];
    const firstOf = (field) => allocs.map((alloc) => short(alloc[field])).sort();
    expect(await pages(shortId, ['eval', 'list'], `${ofJobs} and TriggeredBy == "job-register"`)).toEqual(
      firstOf('EvalID'),
    );
    expect(await pages(/node-\d/, ['node', 'status'], 'Status == "ready"')).toEqual(['node-1', 'node-2']);
    expect(await pages(/paged-\w(?= )/, ['service', 'info'], ofJobs, 'paged')).toEqual(['paged-a', 'paged-b']);
    expect(await pages(/^default +paged-\w/, ['var', 'list', '-out=table'], 'Path matches "^paged-"')).toHaveLength(2);

    // The CLI has no flags to page these.
    const deployments = await nomad('deployment', 'list', '-filter', 'JobID == "paged-b"');
    expect(deployments.match(/paged-\w/g)).toEqual(['paged-b']);
    const api = async (list, filter) =>
      JSON.parse(await nomad('operator', 'api', '-X', 'GET', '-filter', filter, `/v1/${list}`));
    expect(idsOf(await api('allocations', ofJobs))).toEqual(idsOf(allocs));
    for (const [list, field] of [
      ['jobs', 'ID'],
      ['allocations', 'JobID'],
      ['deployments', 'JobID'],
    ]) {
      const [route, filter] = [`${list}?per_page=1`, `${field} matches "^paged-"`];
      const first = await operator.cluster.request(`/v1/${route}&filter=${encodeURIComponent(filter)}`);
      const second = await api(`${route}&next_token=${first.headers.get('X-Nomad-NextToken')}`, filter);
      expect([...(await first.json()), ...second].map((each) => each[field])).toEqual(['paged-a', 'paged-b']);
    }
  });
}

/** It changes a node, so it runs alone. */
export function nodeMeta(operator) {
  test('node meta is applied, read and unset', async () => {
    const node = ['-node-id', short(await operator.nodeId('node-1'))];
    await operator.nomad('node', 'meta', 'apply', ...node, 'rack=r7');
    expect(await operator.nomad('node', 'meta', 'read', ...node)).toMatch(/^Dynamic Meta\nrack += r7$/m);
    expect(await operator.nomad('node', 'status', '-verbose', node[1])).toMatch(/^rack += r7$/m);
    await operator.nomad('node', 'meta', 'apply', ...node, '-unset', 'rack');
    expect(await operator.nomad('node', 'meta', 'read', ...node)).not.toContain('rack');
  });
}
