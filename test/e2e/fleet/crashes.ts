import { expect, test } from '@jest/globals';
import { isLeaving, memberIds, membersOf, pool, specOf, webJob } from './fleet.js';

const blue = (status) => membersOf(status, 'blue');
const green = (status) => membersOf(status, 'green');

/** Each holds from its step on, so that a step too brief to be seen is not waited for in vain. */
const STEPS = [
  (status) => green(status).length > 0,
  (status) => green(status).some(({ Status }) => Status !== 'creating'),
  (status) => blue(status).length < 2 || blue(status).some(isLeaving),
  (status) => blue(status).length < 2 || blue(status).some(({ Status }) => Status === 'releasing'),
  (status) => blue(status).length < 2,
];

export function crashes(operator, fleet) {
  test('finishes a swap although the provisioner is killed at each step', async () => {
    await fleet.startFrom(specOf(pool('blue', 2)));
    await operator.run(webJob('pair', { count: 2 }));
    const seen = new Set<string>();

    const peaks = await fleet.peaksDuring(async () => {
      await fleet.apply(specOf(pool('green', 2)));
      for (const step of STEPS) {
        for (const id of memberIds(await fleet.until(step), 'green')) seen.add(id);
        await operator.cluster.killService('provisioner');
      }
      await fleet.untilConverged();
    });

    expect(peaks.members).toBe(4);
    expect(peaks.leaving).toBeLessThanOrEqual(1);
    const status = await fleet.status();
    expect(memberIds(status)).toEqual([...seen].sort());
    await operator.untilRunning('pair', 2);
    await fleet.expectOnly(status);
  });
}

export function stops(operator, fleet) {
  test('stops with dev, tasks included, and comes back with the same members', async () => {
    const before = await fleet.startFrom(specOf(pool('green', 2)));
    await operator.run(webJob('kept', {}));
    const { runner } = operator.cluster;

    expect(await runner.process.signalGroup('SIGINT')).toBe(0);
    expect(fleet.processes()).toEqual([]);

    await operator.cluster.resume();
    await operator.cluster.until(() => fleet.processes().some(({ line }) => line.includes('drover-task')));
    expect(membersOf(await fleet.untilConverged())).toEqual(membersOf(before));
    await fleet.expectOnly(before);

    await operator.cluster.halt();
    expect(fleet.processes()).not.toEqual([]);
    await runner.stop(); // With --stop-leftovers, as dev is dead.
    expect(fleet.processes()).toEqual([]);
  });
}
