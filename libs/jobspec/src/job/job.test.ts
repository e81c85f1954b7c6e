import { constants, generateKeyPairSync, publicEncrypt } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { compareSync } from 'bcryptjs';
import { everyField } from '../testing/every-field.js';
import { inTask, parse, valueOf } from '../testing/parse.js';

const taskOf = (text: string) => parse(inTask(text)).TaskGroups[0].Tasks[0];

test('max_surge gives MaxSurge, which is otherwise absent', () => {
  const job = parse('job "a" {\nupdate { max_surge = 2 }\nmigrate {}\ngroup "g" {\nmigrate { max_surge = 1 }\n}\n}', {
    canonicalize: true,
  });
  expect(job).toMatchObject({
    Update: { MaxSurge: 2 },
    TaskGroups: [{ Update: { MaxSurge: 2 }, Migrate: { MaxSurge: 1 } }],
  });
  expect(job.Migrate).not.toHaveProperty('MaxSurge');
});

test("a job in the API's JSON comes back as it is, however it is wrapped", () => {
  const job = parse(everyField(true));
  for (const file of [job, { Job: job }, { job }]) expect(parse(JSON.stringify(file))).toEqual(job);
  expect(parse('{"ID": "a", "Unknown": 1}').Unknown).toBe(1);
});

test('what Nomad drops without a word is kept', () => {
  const task = taskOf(
    'constraint { set_contains_any = "a" }\nconfig {\ndynamic "mount" {\nfor_each = [1]\ncontent { a = mount.value }\n}\n}',
  );
  expect(task).toMatchObject({
    Constraints: [{ Operand: 'set_contains_any', RTarget: 'a' }],
    Config: { mount: [{ a: 1 }] },
  });
});

test('any map may be a block or an argument, and its keys are only keys', () => {
  expect(taskOf('service { meta = { "a.b" = 1 } }').Services[0].Meta).toEqual({ 'a.b': '1' });
  expect(JSON.stringify(taskOf('env { __proto__ = "a" }').Env)).toBe('{"__proto__":"a"}');
});

test.each(['file', 'filebase64', 'fileexists', 'abspath', 'pathexpand'])('without files, %s() is refused', (name) => {
  expect(() => valueOf(`try(${name}("a"), "")`)).toThrow(new RegExp(`${name}\\(\\): .*drover job run`));
});

test('bcrypt() and rsadecrypt() agree with their counterparts', () => {
  expect(compareSync('secret', String(valueOf('bcrypt("secret", 4)')))).toBe(true);
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const sealed = publicEncrypt({ key: publicKey, padding: constants.RSA_PKCS1_PADDING }, Buffer.from('secret'));
  const pem = JSON.stringify(privateKey.export({ type: 'pkcs1', format: 'pem' }));
  expect(valueOf(`rsadecrypt("${sealed.toString('base64')}", ${pem})`)).toBe('secret');
});

// The expected values are what Nomad 1.11's jobs/parse answers.
describe('canonicalizing', () => {
  const canonical = (job: string, group = '', task = '') =>
    parse(`job "j" {\n${job}\ngroup "g" {\n${group}\ntask "t" {\n${task}\n}\n}\n}`, { canonicalize: true });

  test.each([
    [
      'service',
      {
        Migrate: { MaxParallel: 1 },
        Update: { Stagger: 30e9 },
        ReschedulePolicy: { Unlimited: true },
        RestartPolicy: { Attempts: 2 },
      },
    ],
    ['batch', { Migrate: null, Update: null, ReschedulePolicy: { Attempts: 1 }, RestartPolicy: { Attempts: 3 } }],
    ['system', { Migrate: null, Update: { MaxParallel: 1 }, ReschedulePolicy: null, RestartPolicy: { Attempts: 2 } }],
    ['sysbatch', { Migrate: null, Update: null, ReschedulePolicy: null, RestartPolicy: { Attempts: 3 } }],
  ])("gives a %s job its type's policies", (type, group) => {
    expect(canonical(`type = "${type}"`)).toMatchObject({
      Region: 'global',
      Priority: 50,
      TaskGroups: [{ Count: 1, ...group }],
    });
  });

  test('hands policies down from the job to the group, the task and the check', () => {
    const job = canonical(
      'update { canary = 1 }',
      'update { max_parallel = 3 }\nrestart { attempts = 9 }\nscaling {\nmin = 2\nmax = 4\n}',
      'restart { mode = "delay" }\nresources { cores = 1 }\nservice {\ncheck_restart { limit = 3 }\ncheck {}\n}',
    );
    expect(job.TaskGroups[0]).toMatchObject({ Count: 2, Update: { Canary: 1, MaxParallel: 3 } });
    expect(job.TaskGroups[0].Tasks[0]).toMatchObject({
      RestartPolicy: { Attempts: 9, Mode: 'delay', Delay: 15e9 },
      Resources: { CPU: 0, Cores: 1, MemoryMB: 300 },
      Services: [{ Name: 'j-g-t', Provider: 'consul', Checks: [{ CheckRestart: { Limit: 3, Grace: 1e9 } }] }],
    });
  });
});
