import { describe, expect, test } from '@jest/globals';
import {
  applyFleet,
  cancelDrain,
  COLLECT_GARBAGE,
  declare,
  drainNode,
  LATE_MS,
  ManagedCluster,
  MINUTE,
  pools,
  refused,
  registerNode,
  SECOND,
  service,
  setEligibility,
  system,
} from '../testing/index.js';
import { dueCalls } from './calls.js';
import { isOnItsWayOut } from './model.js';
import { planFleet } from './plan.js';
import { joinAddressesOf } from './pools.js';

function converged(spec: object): ManagedCluster {
  const c = new ManagedCluster();
  c.apply(spec);
  c.complete();
  expect(c.status().converged).toBe(true);
  return c;
}

function leaving(c: ManagedCluster) {
  return c.state.members.all().filter(isOnItsWayOut);
}

describe('growing and shrinking', () => {
  test('pools that join one node pool are told apart, and the fleet is their sum', () => {
    const c = converged({ Replicas: 1, ...pools({ blue: 2, green: 1 }) });
    expect(c.overview()).toEqual({ default: ['ready'], blue: ['ready', 'ready'], green: ['ready'] });
    expect([c.machines.size, c.state.nodesByPool.get('default').length]).toEqual([4, 4]);
  });

  test('applying the same spec again records nothing', () => {
    const c = converged(pools({ blue: 1 }));
    c.apply(pools({ blue: 1 }));
    expect(c.log.at(-1)).toContain('"events":[]');
  });

  test('members leave one by one, each after the last is confirmed gone, however often the controller runs', () => {
    const c = converged(pools({ a: 6, b: 6 }));
    c.apply(pools({ a: 0, b: 6 }));
    for (let left = 6; left > 0; left--) {
      c.changeLeader();
      c.advance();
      const [member, other] = leaving(c);
      expect([member?.phase, other, c.members('a').length]).toEqual(['releasing', undefined, left]);
      c.list();
      c.answer(member!, 'delete');
      expect(leaving(c)).toMatchObject([{ id: member!.id }]);
      c.list();
    }
    expect([c.status().converged, c.state.nodes.size]).toEqual([true, 6]);
  });

  test('nothing shrinks until the new pool is ready, and the reason says so', () => {
    const c = converged(pools({ blue: 1 }));
    c.apply(pools({ green: 1 }));
    expect(c.overview()).toEqual({ green: ['creating'], blue: ['ready'] });
    expect(c.status().pools.at(-1)).toMatchObject({ name: 'blue', status: 'retiring', desired: 0 });
    expect(c.reasons('blue')).toEqual(['to be removed once pool "green" has 1 ready members']);
  });

  test.each([
    ['surge', { surge: true }],
    ['two copies', { count: 2 }],
  ])('a swap under a service with %s keeps it up, and moves each copy once', (_, options) => {
    const c = converged(pools({ blue: 3 }));
    c.deploy(service(options));
    const [copies, watch] = [c.live().length, c.watch()];
    c.apply(pools({ green: 2 }));
    c.complete();
    expect(c.overview()).toEqual({ green: ['ready', 'ready'] });
    expect([watch.fewestServing, c.allocations().length]).toEqual([1, 2 * copies]);
  });

  test('a pool that is put back keeps the members that are left, the one that was draining too', () => {
    const c = converged(pools({ blue: 2 }));
    c.deploy(service({ count: 2, surge: true }));
    const [before, copies] = [c.members('blue').map(({ id }) => id), c.liveIds()];
    c.apply(pools({ green: 1 }));
    c.provide();
    expect(c.overview().blue).toEqual(['draining', 'ready']);
    c.apply(pools({ blue: 2 }));
    c.complete();
    expect([c.members('blue').map(({ id }) => id), c.liveIds()]).toEqual([before, copies]);
    expect([c.status().converged, c.state.nodes.all().map(({ eligible }) => eligible)]).toEqual([true, [true, true]]);
  });

  test('a change of size replaces members one by one, and disturbs no other pool', () => {
    const spec = (MemoryMB: number) => ({
      NodePools: [
        { Name: 'a', Replicas: 3, Resources: { MemoryMB }, Reserved: { MemoryPercent: 10 } },
        { Name: 'b', Replicas: 1, Resources: { MemoryMB: 500 }, Reserved: { MemoryPercent: 10 } },
      ],
    });
    const c = converged(spec(1000));
    const other = c.state.nodesByPool.get('b');
    c.apply(spec(2000));
    do expect([c.members('a').length <= 4, c.state.nodesByPool.get('a').length >= 3]).toEqual([true, true]);
    while (c.provide());
    expect(c.state.nodesByPool.get('a').map(({ reserved }) => reserved.memoryMiB)).toEqual([200, 200, 200]);
    expect([c.state.nodesByPool.get('b'), other[0]?.reserved.memoryMiB, c.status().converged]).toEqual([
      other,
      50,
      true,
    ]);
  });

  test('a member that is already being decommissioned when its pool changes size is not waited for twice', () => {
    const c = converged(pools({ a: 3 }));
    c.apply(pools({ a: 2 }));
    c.apply(pools({ a: 2 }, { Resources: { CPU: 2000 } }));
    c.complete();
    expect([c.status().converged, c.machines.size]).toEqual([true, 2]);
  });

  test("an operator cannot give a leaving member's node new work", () => {
    const c = converged(pools({ a: 1 }));
    const nodeId = c.members('a')[0]!.nodeId!;
    c.apply({});
    for (const command of [setEligibility(nodeId, true), cancelDrain(nodeId)]) {
      expect(c.refusalOf(command)).toMatchObject(refused('conflict', 'being decommissioned'));
    }
  });
});

describe('failures', () => {
  test('a failed create shows its reason, and is tried again ever later', () => {
    const c = new ManagedCluster();
    c.apply(pools({ a: 1 }));
    const [member] = c.members('a');
    for (const delayMs of [SECOND, 2 * SECOND, 4 * SECOND]) {
      c.begin(member!);
      c.answer(member!, 'create', 'quota exceeded');
      expect([dueCalls(c.state, c.nowMs + delayMs - 1).length, dueCalls(c.state, c.nowMs + delayMs).length]).toEqual([
        0, 1,
      ]);
    }
    expect(c.reasons('a')).toEqual([expect.stringContaining('create failed: quota exceeded')]);
  });

  test('a member that dies is replaced first, and released afterwards', () => {
    const c = converged(pools({ a: 2 }));
    const [dead] = c.members('a');
    c.fallSilent(dead!.nodeId!);
    c.advance();
    expect(c.overview()).toEqual({ a: ['creating', 'dead', 'ready'] });
    c.complete();
    expect([c.status().converged, c.machines.has(dead!.id)]).toEqual([true, false]);
  });

  test.each([
    ['never registers', (c: ManagedCluster) => c.wait(15 * MINUTE), 'did not register'],
    ['vanishes', (c: ManagedCluster) => (c.machines.clear(), c.wait(LATE_MS)), 'went before it registered'],
  ])('a machine that %s is given up, and another is made after a delay', (_, happen, reason) => {
    const c = new ManagedCluster();
    c.apply({ MinAgentVersion: '1.0.0', ...pools({ a: 1 }) });
    const [first] = c.members('a');
    c.begin(first!);
    c.answer(first!, 'create');
    happen(c);
    c.list();
    expect([c.overview(), c.status().pools[1]?.reason]).toEqual([
      { a: ['releasing'] },
      expect.stringContaining(reason),
    ]);
    expect(c.status().pools[1]?.reason).toContain('Drover 1.0.0 or later');
    c.wait(SECOND);
    c.complete();
    expect([c.status().converged, c.machines.has(first!.id)]).toEqual([true, false]);
  });

  test('a member that loses its disk rejoins as a new node, and its old drain blocks nothing', () => {
    const c = converged(pools({ a: 1 }));
    const [member] = c.members('a');
    c.send(drainNode(member!.nodeId!));
    c.boot(member!, 'reborn');
    c.fallSilent(member!.nodeId!);
    c.deploy(service());
    expect([c.members('a'), c.nodesOf(), c.status().converged]).toMatchObject([
      [{ id: member!.id, nodeId: 'reborn' }],
      ['reborn'],
      true,
    ]);
  });
});

describe('no ghosts', () => {
  function removedWhileBeingCreated() {
    const c = new ManagedCluster();
    c.apply(pools({ a: 1 }));
    const member = c.members('a')[0]!;
    c.begin(member);
    c.apply({});
    c.answer(member, 'delete');
    c.list();
    return { c, member };
  }

  test('a member that no create was begun for goes at once', () => {
    const c = new ManagedCluster();
    c.apply(pools({ a: 2 }));
    c.apply({});
    expect([c.overview(), dueCalls(c.state, c.nowMs)]).toEqual([{}, []]);
  });

  test('one that cannot be found is not done while its create may still land', () => {
    const { c } = removedWhileBeingCreated();
    expect([c.overview(), c.reasons('a')]).toEqual([
      { a: ['releasing'] },
      [expect.stringContaining('may still bring a machine')],
    ]);
    c.wait(LATE_MS);
    c.list();
    expect([c.overview(), c.status().converged]).toEqual([{}, true]);
  });

  test.each([
    ['before', 0],
    ['after', LATE_MS],
  ])('one that turns up %s it was given up for gone is refused work, and released', (_, waitMs) => {
    const { c, member } = removedWhileBeingCreated();
    c.wait(waitMs);
    c.list();
    c.send(COLLECT_GARBAGE);
    c.machines.add(member.id);
    expect(c.refusalOf(registerNode('late', { memberId: member.id }))).toMatchObject(
      refused('forbidden', 'removed from the fleet'),
    );
    c.list();
    expect(c.status().converged).toBe(false);
    c.wait(LATE_MS);
    c.complete();
    expect([c.machines.size, c.status().converged]).toEqual([0, true]);
  });

  test('a listing that fails, or is older than the deletion, confirms nothing', () => {
    const c = converged(pools({ a: 1 }));
    c.apply({});
    const old = {
      type: 'ReportListing',
      provider: 'process',
      asOfIndex: c.state.position.index,
      asOfMs: c.nowMs,
    } as const;
    c.answer(c.members('a')[0]!, 'delete');
    c.send({ ...old, machineIds: [], error: null });
    c.list('no credentials');
    expect(c.reasons('a')).toEqual(['cannot confirm that its machine is gone: no credentials']);
  });

  test('a machine that the log does not know is reported, left alone, and cannot join', () => {
    const c = converged(pools({ a: 1 }));
    c.machines.add('stranger');
    c.complete();
    expect([c.status().strays, c.machines.has('stranger')]).toMatchObject([[{ id: 'stranger' }], true]);
    expect(c.refusalOf(registerNode('x', { memberId: 'stranger' }))).toMatchObject(refused('forbidden', 'no member'));
  });
});

describe('joining', () => {
  test('addresses come from the spec and the retiring pools, whatever their members are doing', () => {
    const pool = (Name: string) => ({ Name, Replicas: 1, JoinAddresses: [`http://${Name}:4646`] });
    const c = converged({ NodePools: [pool('blue')] });
    c.apply({ NodePools: [pool('red'), pool('green')] });
    c.fallSilent(c.members('blue')[0]!.nodeId!);
    expect(joinAddressesOf(c.state, 'green')).toEqual(['http://green:4646', 'http://red:4646', 'http://blue:4646']);
  });

  test('an agent below the minimum version is refused with the version to install', () => {
    const c = new ManagedCluster('a');
    const spec = { MinAgentVersion: '1.10.0' };
    expect(c.refusalOf(applyFleet(spec))).toMatchObject(
      refused('conflict', 'below MinAgentVersion, and would be refused when they next connect: a'),
    );
    c.apply(spec, true);
    expect(c.refusalOf(registerNode('b', { agentVersion: '1.9.0' }))).toMatchObject(
      refused('forbidden', 'install Drover 1.10.0 or later'),
    );
    c.join('b', { agentVersion: '1.10.0' });
    expect(c.node('b').status).toBe('ready');
  });
});

describe('a spec that would strand jobs', () => {
  function busy(): ManagedCluster {
    const c = converged(pools({ blue: 2 }));
    c.deploy(service({ count: 2, memoryMiB: 800 }));
    c.deploy(service({ id: 'small', memoryMiB: 50 }));
    c.deploy(system({ memoryMiB: 50 }));
    return c;
  }

  test.each([
    ['too few members', pools({ blue: 1 }), 'default/web.'],
    ['members that are too small', pools({ blue: 2 }, { Resources: { MemoryMB: 500 } }), 'default/web.'],
    ['another node pool', pools({ green: 2 }, { Joins: 'other' }), 'default/logs, default/small, default/web.'],
  ])('by %s is refused with their names', (_, spec, names) => {
    expect(busy().refusalOf(applyFleet(spec))).toMatchObject(refused('conflict', `nowhere to go: ${names}`));
  });

  test('a plan counts the machines that are yet to be made, and changes nothing', () => {
    const c = busy();
    const before = c.status();
    expect(planFleet(c.state, declare(pools({ green: 2 })), c.inputs)).toMatchObject({
      objections: [],
      pools: [{ name: 'default' }, { name: 'green', add: 2 }, { name: 'blue', status: 'retiring', remove: 2 }],
    });
    expect(planFleet(c.state, declare(pools({ blue: 1 })), c.inputs).stranded).toEqual(['default/web']);
    expect(c.status()).toEqual(before);
  });

  test('when forced, is carried through, though the budget would hold the drain', () => {
    const c = busy();
    c.apply({}, true);
    for (let round = 0; round < 4; round++) c.complete();
    expect([c.status().converged, c.live(), c.blocked()?.unplaced]).toEqual([true, [], 2]);
  });
});
