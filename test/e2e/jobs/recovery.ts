import { expect, test } from '@jest/globals';
import { batch, job, NO_RESCHEDULE, NO_RESTART } from '../testing/job-files.js';
import { hasEnded, short } from '../testing/operator.js';

export function recovery(operator) {
  test.concurrent('a failing task restarts in place, is rescheduled elsewhere, and is then given up', async () => {
    const policies = `
      restart {
        attempts = 2
        delay    = "100ms"
        interval = "1h"
        mode     = "fail"
      }
      reschedule {
        attempts  = 1
        delay     = "5s"
        interval  = "1h"
        unlimited = false
      }`;
    await operator.run(job('crasher', batch('echo try; exit 3', { group: policies })));

    const allocs = await operator.untilAllocations('crasher', (all) => all.length === 2 && all.every(hasEnded));

    const [first, second] = allocs.toSorted((a, b) => a.CreateIndex - b.CreateIndex);
    expect(second.NodeID).not.toBe(first.NodeID);
    expect(await operator.nomad('alloc', 'logs', first.ID)).toBe('try\ntry\ntry\n');
    const status = await operator.nomad('alloc', 'status', short(first.ID));
    expect(status).toMatch(/^Client Status += failed$/m);
    expect(status).toMatch(new RegExp(`^Replacement Alloc ID += ${short(second.ID)}$`, 'm'));
    expect(status).toMatch(/^Total Restarts += 2$[^]*Not Restarting[^]*Terminated +Exit Code: 3/m);
    expect(await operator.nomad('alloc', 'status', second.ID)).toMatch(/^Reschedule Attempts += 1\/1$/m);
    expect(await operator.nomad('job', 'status', 'crasher')).toMatch(/^Status += dead$[^]*^app +0 +0 +0 +2 /m);
  });

  test.concurrent('a missing command fails with its name, and runs again on job eval -force-reschedule', async () => {
    const file = job('typo', batch('true', { group: `${NO_RESTART}\n${NO_RESCHEDULE}` }));
    await operator.run(file.replace('command = "sh"', 'command = "no-such-program"'));
    const [failed] = await operator.untilAllocations('typo', (all) => all[0].ClientStatus === 'failed');
    expect(await operator.nomad('alloc', 'status', failed.ID)).toMatch(/Driver Failure .*no-such-program/);

    await operator.nomad('job', 'eval', '-force-reschedule', 'typo');
    expect(await operator.cluster.allocations('typo')).toHaveLength(2);
  });
}
