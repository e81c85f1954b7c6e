import { describe, expect, test } from '@jest/globals';
import {
  Cluster,
  COLLECT_GARBAGE,
  drainNode,
  failDeployment,
  HOUR,
  judge,
  MINUTE,
  pause,
  promote,
  refused,
  scaleJob,
  SECOND,
  service,
} from '../testing/index.js';

const REVERTING = { update: { AutoRevert: true } };

describe('the progress deadline', () => {
  test.each([false, true])(
    'fails a deployment that makes no progress, and frees scaling (leader change: %s)',
    (change) => {
      const c = new Cluster('a');
      c.run(service());
      c.wait(6 * MINUTE);
      c.unhealthy(c.copy());
      if (change) c.changeLeader();
      c.wait(4 * MINUTE - 1);
      expect(c.deployment().status).toBe('running');
      c.wait(1);
      expect(c.deployment()).toMatchObject({
        description: 'Failed due to progress deadline',
        groups: [{ unhealthy: 1 }],
      });
      c.send(scaleJob(2));
      expect(c.live()).toHaveLength(2);
    },
  );

  test('fails a deployment that can place nothing', () => {
    const c = new Cluster();
    c.run(service());
    c.wait(10 * MINUTE);
    expect(c.deployment().description).toBe('Failed due to progress deadline');
  });

  test('starts again with each healthy copy', () => {
    const c = new Cluster('a');
    c.run(service({ count: 2 }));
    c.wait(9 * MINUTE);
    c.healthy(c.copy(0));
    expect(c.deployment().groups[0]?.requireProgressByMs).toBe(c.nowMs + 10 * MINUTE);
    c.wait(9 * MINUTE);
    expect(c.deployment().status).toBe('running');
  });

  test('at zero, lets the first unhealthy copy fail the deployment', () => {
    const c = new Cluster('a');
    c.run(service({ count: 2, update: { ProgressDeadline: 0 } }));
    c.wait(HOUR);
    c.unhealthy(c.copy());
    expect(c.deployment().description).toBe('Failed due to unhealthy allocations');
  });

  test('waits after an outage, so that nodes can report first', () => {
    const c = new Cluster('a');
    c.run(service());
    c.nowMs += HOUR;
    c.graceUntilMs = c.nowMs + 5 * SECOND;
    c.changeLeader();
    c.healthy(c.copy());
    expect(c.deployment().status).toBe('successful');
  });

  test('a failed deployment stays failed, and rolls no further', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 3 }));
    c.run(service({ count: 3, release: 'slow' }));
    c.wait(10 * MINUTE);
    c.converge();
    expect(c.deployment().status).toBe('failed');
    expect(c.versions()).toEqual([0, 0, 1]);
  });
});

describe('auto_revert', () => {
  test('registers the last stable version as a new one, with its own deployment', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 2, ...REVERTING }));
    c.run(service({ count: 2, release: 'broken', ...REVERTING }));
    const broken = c.deployment();
    const untouched = c.copy(1);
    c.wait(10 * MINUTE);
    expect(c.deployment(broken).description).toBe('Failed due to progress deadline - rolling back to job version 0');
    c.converge();
    expect(c.deployment()).toMatchObject({ jobVersion: 2, status: 'successful' });
    expect(c.latest(untouched)).toMatchObject({ jobVersion: 2, stop: null });
  });

  test('goes to the last of 300 stable versions', () => {
    const c = new Cluster('a');
    for (let version = 0; version < 300; version++) {
      c.deploy(service({ release: `r${version}`, ...REVERTING }));
      if (version % 20 === 0) c.send(COLLECT_GARBAGE);
    }
    c.run(service({ release: 'broken', ...REVERTING }));
    expect(c.send(failDeployment(c.deployment())).revertedJobVersion).toBe(299);
    expect(c.job().current.job.spec).toEqual(service({ release: 'r299', ...REVERTING }));
  });

  test('ends when the stable version fails as well', () => {
    const c = new Cluster('a');
    c.deploy(service(REVERTING));
    c.run(service({ release: 'broken', ...REVERTING }));
    c.wait(5 * HOUR);
    expect(c.deployment()).toMatchObject({ jobVersion: 2, description: 'Failed due to progress deadline' });
    expect(c.job().version).toBe(2);
  });

  test('does nothing when no version was ever stable', () => {
    const c = new Cluster('a');
    c.run(service(REVERTING));
    expect(c.send(failDeployment(c.deployment())).revertedJobVersion).toBeUndefined();
    expect(c.deployment()).toMatchObject({ jobVersion: 0, description: 'Deployment marked as failed' });
  });
});

describe('health by hand', () => {
  const MANUAL = { update: { HealthCheck: 'manual' } };

  test('the deployment waits for the operator, for as long as that takes', () => {
    const c = new Cluster('a');
    c.deploy(service(MANUAL));
    c.wait(HOUR);
    c.send(judge(c.deployment(), c.live()));
    expect(c.deployment().status).toBe('successful');
  });

  test('an unhealthy verdict fails the deployment', () => {
    const c = new Cluster('a');
    c.deploy(service(MANUAL));
    c.send(judge(c.deployment(), c.live(), false));
    expect(c.deployment().description).toBe('Failed due to unhealthy allocations');
  });

  test('the time spent waiting for a verdict by hand is not held against a deployment', () => {
    const c = new Cluster('a', 'b');
    c.deploy(service(MANUAL));
    c.wait(20 * MINUTE);
    c.send(drainNode(c.copy().nodeId));
    expect(c.deployment().status).toBe('running');
  });

  test('a copy that nobody judged before its deployment failed does not hold drains for ever', () => {
    const c = new Cluster('a', 'b');
    c.deploy(service({ count: 2 }));
    c.deploy(service({ count: 2, release: 'two', ...MANUAL }));
    c.send(failDeployment(c.deployment()));
    const { nodeId } = c.copy(1);
    c.send(drainNode(nodeId));
    c.converge();
    expect(c.drainStatus(nodeId)).toBe('complete');
  });
});

describe('refusals', () => {
  const verbs = {
    promote,
    failDeployment,
    pause,
    judge: (deployment: { id: string }) => judge(deployment, [{ id: 'x' }]),
  };

  test.each(Object.entries(verbs))('%s needs a deployment that exists and is active', (_, command) => {
    const c = new Cluster('a');
    c.deploy(service());
    expect(c.refusalOf(command({ id: 'x' }))).toMatchObject(refused('not-found', 'deployment not found'));
    expect(c.refusalOf(command(c.deployment()))).toMatchObject(refused('conflict', 'terminal deployment'));
  });

  test('a promotion needs canaries, in a group that exists', () => {
    const c = new Cluster('a');
    c.run(service());
    expect(c.refusalOf(promote(c.deployment()))).toMatchObject(refused('invalid', 'no canaries to promote'));
    expect(c.refusalOf(promote(c.deployment(), ['x']))).toMatchObject(refused('invalid', 'no task group "x"'));
  });

  test('a verdict needs allocations, all of them part of the deployment', () => {
    const c = new Cluster('a');
    c.run(service());
    c.run(service({ id: 'other' }));
    expect(c.refusalOf(judge(c.deployment(), []))).toMatchObject(refused('invalid', 'at least one'));
    expect(c.refusalOf(judge(c.deployment(), [c.copy(), c.copy(0, 'other')]))).toMatchObject(
      refused('invalid', 'not part of'),
    );
    expect(c.copy().health).toBeNull();
  });
});
