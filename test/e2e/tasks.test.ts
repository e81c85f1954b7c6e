import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from '@jest/globals';
import { operatorOf, short } from './testing/operator.js';

// All of this happens between agents and the API, so one stack shows it.
const operator = operatorOf('embedded', { nodes: 2, flags: ['--node-timeout=2m'] });
const outside = mkdtempSync(`${tmpdir()}/drover-tasks-`);
const archive = gzipSync('from afar\n');
const server = createServer((_request, response) => response.end(archive));
afterAll(() => {
  server.close();
  rmSync(outside, { recursive: true });
});

const task = (name, script, more) => `
    task "${name}" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", ${JSON.stringify(script)}]
      }
      ${more}
    }`;

const jobFile = (port) => `
job "keeper" {
  update { min_healthy_time = "100ms" }
  migrate { min_healthy_time = "100ms" }
  group "g" {
    ephemeral_disk { migrate = true }
    ${task('init', 'cd ../alloc/data; [ -e big ] || head -c 3000000 /dev/urandom > big; echo init >> story', 'lifecycle { hook = "prestart" }')}
    ${task(
      'main',
      'echo $(cat local/greeting ../alloc/data/story; cksum < ../alloc/data/big; ls secrets); touch secrets/key; exec sleep 600',
      `artifact {
        source = "http://127.0.0.1:${port}/greeting.gz"
        options { checksum = "sha256:${createHash('sha256').update(archive).digest('hex')}" }
      }`,
    )}
    ${task('clean', `echo clean >> ../alloc/data/story; echo $NOMAD_ALLOC_ID >> ${outside}/cleaned`, 'lifecycle { hook = "poststop" }')}
  }
}`;

const lines = (alloc, count) =>
  operator.cluster.until(async () => {
    const all = (await operator.nomad('alloc', 'logs', '-task', 'main', alloc.ID)).split('\n').slice(0, -1);
    return all.length >= count && all;
  });

test('a group with hooks, an artifact and a migrating disk is drained and restarted', async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await operator.run(jobFile(server.address().port));
  const [first] = await operator.untilRunning('keeper', 1);
  const [before] = await lines(first, 1);
  expect(before).toMatch(/^from afar init \d+ 3000000$/);

  await operator.nomad('node', 'drain', '-enable', '-yes', first.NodeID);
  const [second] = await operator.untilRunning('keeper', 1);
  expect(second.NodeID).not.toBe(first.NodeID);
  expect(await lines(second, 1)).toEqual([before.replace('init', 'init clean init')]);
  expect(readFileSync(`${outside}/cleaned`, 'utf8')).toBe(`${first.ID}\n`);
  const status = await operator.nomad('alloc', 'status', second.ID);
  expect(status).toContain('Downloading Artifacts');
  expect(status).toContain(`Took over the data of allocation ${short(first.ID)}`);

  await operator.nomad('alloc', 'restart', '-all-tasks', second.ID);
  expect((await lines(second, 2))[1]).toContain('init clean init init');
});
