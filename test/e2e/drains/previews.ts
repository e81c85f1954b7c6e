import { expect, test } from '@jest/globals';
import { job, onNode, SURGE, worker } from '../testing/job-files.js';
import { idsOf } from '../testing/operator.js';

export function previews(operator) {
  test('names each outage and each copy with nowhere to go, changes nothing, and comes true', async () => {
    const { cluster } = operator;
    const [node, spare] = [await operator.nodeId('node-1'), await operator.nodeId('node-2')];
    await operator.avoiding(spare, () =>
      Promise.all([
        operator.run(job('lone', worker())),
        operator.run(job('surging', worker({ group: SURGE }))),
        operator.run(job('tied', onNode('node-1'), worker())),
      ]),
    );
    const [surging] = await operator.live('surging');
    const preview = () => cluster.post(`/v1/node/${node}/drain/plan`, { DrainSpec: { Deadline: 3600e9 } });
    const before = idsOf(await cluster.get('/v1/allocations'));

    const { Safe, Moves } = await preview();

    expect(Safe).toBe(false);
    expect(Moves.toSorted((a, b) => a.JobID.localeCompare(b.JobID))).toMatchObject([
      { JobID: 'lone', TargetNodeID: spare, Outage: true, Reason: expect.stringContaining('drover_surge') },
      { JobID: 'surging', AllocID: surging.ID, TaskGroup: 'app', TargetNodeID: spare, Outage: false },
      { JobID: 'tied', TargetNodeID: null, Outage: true, Reason: expect.stringContaining('nowhere to go') },
    ]);
    expect(idsOf(await cluster.get('/v1/allocations'))).toEqual(before);
    expect(await cluster.get(`/v1/node/${node}`)).toMatchObject({
      DrainStrategy: null,
      SchedulingEligibility: 'eligible',
    });

    await operator.nomad('job', 'stop', 'lone', 'tied');
    expect(await preview()).toMatchObject({ Safe: true, Moves: [{ JobID: 'surging', TargetNodeID: spare }] });
    await operator.nomad('node', 'drain', '-enable', '-yes', node);
    expect(await operator.live('surging')).toMatchObject([{ NodeID: spare }]);
  });
}
