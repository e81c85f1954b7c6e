import { expect, test } from '@jest/globals';
import { DiscoveryClient } from '../testing/clients.js';
import { job, SURGE, web } from '../testing/job-files.js';

// The delay covers the time from a look-up to its request, which is long when the test's own process is starved.
const single = (id, release) => job(id, web(id, { release, group: `${SURGE}\n shutdown_delay = "2s"` }));

export function surge(operator) {
  /** Makes the change while a client polls, and returns the copy before it and the copy after. */
  async function losingNoRequest(id, change) {
    await operator.run(single(id, 'one'));
    const [before] = await operator.untilRunning(id, 1);
    const client = new DiscoveryClient(operator.cluster, id);
    await client.loop.nextTurn();

    await change(before.NodeID);

    const [after] = await operator.untilRunning(id, 1);
    await client.loop.nextTurn();
    expect(client.lost).toEqual([]);
    expect([client.answers[0].allocId, client.answers.at(-1).allocId]).toEqual([before.ID, after.ID]);
    expect(after.ID).not.toBe(before.ID);
    return { moved: after.NodeID !== before.NodeID, release: client.answers.at(-1).release };
  }

  const drain = (node) => operator.nomad('node', 'drain', '-enable', '-yes', node);

  test('loses no request during a drain', async () => {
    expect(await losingNoRequest('drained', drain)).toEqual({ moved: true, release: 'one' });
  });

  test('loses no request during a rolling update', async () => {
    const update = () => operator.run(single('updated', 'two'));
    expect(await losingNoRequest('updated', update)).toMatchObject({ release: 'two' });
  });

  test('loses no request during both at once', async () => {
    const both = (node) => Promise.all([drain(node), operator.run(single('both', 'two'))]);
    expect(await losingNoRequest('both', both)).toEqual({ moved: true, release: 'two' });
  });

  test('is served by the old copy for as long as the new one has no room or is not ready', async () => {
    const spare = await operator.nodeId('node-2');
    const node = await operator.nodeId('node-1');
    await operator.nomad('node', 'eligibility', '-disable', spare);
    await operator.run(job('patient', web('patient', { held: true, group: SURGE })), '-detach');
    await operator.release('patient', 1);
    await operator.untilDeployed('patient', 0);
    const [old] = await operator.live('patient');
    const client = new DiscoveryClient(operator.cluster, 'patient');
    const untilWaitingFor = (reason) =>
      operator.cluster.until(async () => reason.test((await operator.drainProgress(node)).Remaining[0].Reason));

    await operator.nomad('node', 'drain', '-enable', '-yes', '-detach', node);
    await untilWaitingFor(/fits nowhere/);
    await operator.nomad('node', 'eligibility', '-enable', spare);
    await operator.untilHeld('patient', 1);
    await untilWaitingFor(/on node-2 is not healthy yet/);
    await client.loop.nextTurn();
    await client.loop.stop();

    expect(client.lost).toEqual([]);
    expect(new Set(client.answers.map(({ allocId }) => allocId))).toEqual(new Set([old.ID]));
    await operator.release('patient', 1);
    await operator.untilDrained(node);
  });
}
