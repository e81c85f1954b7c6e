import { expect, test } from '@jest/globals';
import { batch, job } from '../testing/job-files.js';
import { hasEnded } from '../testing/operator.js';

export function variables(operator) {
  test.concurrent('a variable from the CLI reaches a task through its template', async () => {
    const { cluster } = operator;
    const path = 'nomad/jobs/secretive';
    const data = `WORD={{ with nomadVar \\"${path}\\" }}{{ .word }}{{ end }}`;
    const task = `template {\n data = "${data}"\n destination = "secrets/env"\n env = true\n }`;
    await operator.run(job('secretive', batch('echo $WORD', { task })), '-detach');
    await operator.nomad('var', 'put', path, 'word=swordfish');
    expect((await cluster.nomad('var', 'put', path, 'word=other')).code).toBe(1);

    const [alloc] = await operator.untilAllocations('secretive', (all) => all.length > 0 && all.every(hasEnded));
    expect(await operator.nomad('alloc', 'logs', alloc.ID)).toBe('swordfish\n');
    expect(await operator.nomad('var', 'get', '-item=word', path)).toContain('swordfish');
    await operator.nomad('var', 'purge', path);
  });
}
