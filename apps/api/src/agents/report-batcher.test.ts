import { expect, test } from '@jest/globals';
import pino from 'pino';
import { refuse, type AllocationReport, type Command, type Result } from '#libs/domain';
import { ReportBatcher } from './report-batcher.js';

const report: AllocationReport = {
  allocId: 'a',
  seq: 1,
  status: 'running',
  description: '',
  serving: true,
  health: null,
  tasks: [],
  services: [],
};

function batcherOver(answer: (nodeIds: string[]) => Result) {
  const commands: string[][] = [];
  const send = async (command: Command) => {
    const nodeIds = command.type === 'ReportAllocations' ? command.nodes.map((node) => node.nodeId) : [];
    commands.push(nodeIds);
    return { index: 1, result: answer(nodeIds) };
  };
  const batcher = new ReportBatcher({ send }, pino({ enabled: false }));
  const add = (nodeId: string, reports = [report]) =>
    new Promise<void>((done) => batcher.add(nodeId, reports, JSON.stringify(reports).length, done));
  return { commands, batcher, add };
}

test('reports that arrive during a command share the next, up to its size', async () => {
  const { commands, add } = batcherOver(() => ({ ok: true }));
  const large = Array(3000).fill(report);
  await Promise.all([add('n1'), add('n2'), add('n3', large), add('n4', large), add('n5')]);
  expect(commands).toEqual([['n1'], ['n2', 'n3', 'n4'], ['n5']]);
});

test('an unanswered command is sent again', async () => {
  const { commands, add } = batcherOver(() => {
    if (commands.length === 1) throw new Error('no answer');
    return { ok: true };
  });
  await add('n1');
  expect(commands).toEqual([['n1'], ['n1']]);
});

test('a node whose reports are refused holds up no other', async () => {
  const { commands, batcher, add } = batcherOver((ids) =>
    ids.includes('bad') ? refuse('internal', 'no') : { ok: true },
  );
  void add('first');
  void add('bad');
  await add('good');
  batcher.forget('bad');
  expect(commands.slice(0, 4)).toEqual([['first'], ['bad', 'good'], ['bad'], ['good']]);
});
