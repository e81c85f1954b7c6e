import { expect, test } from '@jest/globals';
import { diffJobs } from './index.js';
import { specWith, withService } from './testing/jobs.js';

const diff = (from, to) => diffJobs(specWith(from), specWith(to));
const field = (Type, Name, Old, New, Annotations = []) => ({ Type, Name, Old, New, Annotations });

test('an unchanged job still lists its groups and tasks', () => {
  const none = { Type: 'None', Fields: [], Objects: [] };
  expect(diff({}, {})).toEqual({
    ...none,
    ID: 'web',
    TaskGroups: [{ ...none, Name: 'g', Updates: null, Tasks: [{ ...none, Name: 't', Annotations: [] }] }],
  });
});

test('a new job is added throughout', () => {
  const added = diffJobs(null, specWith());
  expect(added).toMatchObject({
    Type: 'Added',
    TaskGroups: [{ Type: 'Added', Tasks: [{ Type: 'Added', Annotations: ['forces create'] }] }],
  });
  expect(added.Fields).toContainEqual(field('Added', 'Priority', '', '50'));
});

test('a change of count says what it forces', () => {
  expect(diff({}, { group: { Count: 3 } }).TaskGroups[0].Fields).toEqual([
    field('Edited', 'Count', '1', '3', ['forces create']),
  ]);
  expect(diff({}, { group: { Count: 0 } }).TaskGroups[0].Fields).toEqual([
    field('Edited', 'Count', '1', '0', ['forces destroy']),
  ]);
});

test('a task shows its changed env and config, and that it will be replaced', () => {
  const edited = diff(
    { task: { Env: { A: '1', B: '1' } } },
    { task: { Env: { A: '2', C: '' }, Config: { command: '/bin/true', args: ['x'] } } },
  );
  expect(edited).toMatchObject({ Type: 'Edited', TaskGroups: [{ Type: 'Edited' }] });
  expect(edited.TaskGroups[0].Tasks[0]).toMatchObject({
    Annotations: ['forces create/destroy update'],
    Fields: [
      field('Edited', 'Env[A]', '1', '2'),
      field('Added', 'Env[C]', '', ''),
      field('Deleted', 'Env[B]', '1', ''),
    ],
    Objects: [
      {
        Name: 'Config',
        Fields: [field('None', 'command', '/bin/true', '/bin/true'), field('Added', 'args[0]', '', 'x')],
      },
    ],
  });
});

test('a new kill signal is an update in place', () => {
  expect(diff({}, { task: { KillSignal: 'SIGTERM' } }).TaskGroups[0].Tasks[0].Annotations).toEqual([
    'forces in-place update',
  ]);
});

test('a renamed group is one added and one deleted', () => {
  expect(diff({}, { group: { Name: 'h' } }).TaskGroups).toMatchObject([
    { Name: 'h', Type: 'Added' },
    { Name: 'g', Type: 'Deleted', Tasks: [{ Annotations: ['forces destroy'] }] },
  ]);
});

test('services and checks are matched by name, and tags by value', () => {
  const { Objects } = diff(withService({ Tags: ['a'] }, {}), withService({ Tags: ['b', 'a'] }, { Path: '/up' }))
    .TaskGroups[0];
  expect(Objects).toMatchObject([
    {
      Name: 'Service',
      Type: 'Edited',
      Objects: [
        { Name: 'Check', Fields: expect.arrayContaining([field('Edited', 'Path', '/', '/up')]) },
        { Name: 'Tags', Fields: [field('Added', 'Tags', '', 'b'), field('None', 'Tags', 'a', 'a')] },
      ],
    },
  ]);
});

test('a block that was null is added', () => {
  expect(diff({}, { group: { Disconnect: {} } }).TaskGroups[0].Objects).toMatchObject([
    { Name: 'Disconnect', Type: 'Added' },
  ]);
});
