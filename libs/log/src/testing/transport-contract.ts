import { expect, test } from '@jest/globals';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { encodeRequest, type Request, type Signal } from '#libs/domain';
import { startMicroservice } from '../nest/microservice.js';
import type { Followed } from '../region/cursor.js';
import type { RegionLog } from '../region/region-log.js';
import { applyNamespace, commit, grow, openLog } from './history.js';
import { afterThisTest, recordingLogger, until } from './support.js';
import type { NewLog } from './topics-contract.js';

function request(id: string): string {
  return encodeRequest({ type: 'request', id, expiry: 0, actor: 'me', command: applyNamespace('web') });
}

async function serve(log: RegionLog) {
  const got = { commands: [] as string[][], signals: [] as Signal[], records: [] as unknown[] };

  @Controller()
  class Handlers {
    @EventPattern('commands')
    commands(requests: Request[]) {
      got.commands.push(requests.map(({ id }) => id));
      if (requests.some(({ id }) => id === 'poison')) throw new Error('Cannot handle this command.');
    }

    @EventPattern('signals')
    signals(signals: Signal[]) {
      got.signals.push(...signals);
    }

    @EventPattern('records')
    async records(records: Followed[]) {
      await new Promise((resolve) => setImmediate(resolve));
      if (log.state.namespaces.get('poison')) throw new Error('Cannot handle this record.');
      got.records.push(...records.map(({ applied }) => applied?.commit.index));
    }
  }

  const { logger, lines } = recordingLogger();
  const service = await startMicroservice({ module: class Service {}, controllers: [Handlers] }, log, logger);
  afterThisTest(() => service.stop());
  return { service, got, lines };
}

export function transportContract(newLog: NewLog): void {
  test('handlers get whole batches, in order, of what comes after their start', async () => {
    const log = await openLog(await (await newLog())());
    await log.topics.append('commands', [request('old')]);
    await grow(log, 1);
    const { got } = await serve(log);
    await log.topics.append('commands', [request('a'), request('b')]);
    await log.signal({ type: 'WriterAlive', epoch: 4 });
    await grow(log, 2);
    await grow(log, 1);
    await until(() => got.commands.length && got.signals.length && got.records.length === 3);
    expect(got).toEqual({ commands: [['a', 'b']], signals: [{ type: 'WriterAlive', epoch: 4 }], records: [2, 3, 4] });
  });

  test('an unreadable command, or a failure to handle one, is logged and the next is delivered', async () => {
    const log = await openLog(await (await newLog())());
    const { got, lines } = await serve(log);
    await log.topics.append('commands', ['not json', request('poison')]);
    await until(() => got.commands.length === 1);
    await log.topics.append('commands', [request('next')]);
    await until(() => got.commands.length === 2);
    expect(got.commands).toEqual([['poison'], ['next']]);
    expect(lines).toMatchObject([
      { msg: 'Dropping an unreadable message', topic: 'commands', offset: 0 },
      { msg: 'A handler failed', err: { message: 'Cannot handle this command.' } },
    ]);
  });

  test('a failure to handle a record fails the service, with its cause', async () => {
    const log = await openLog(await (await newLog())());
    const { service } = await serve(log);
    await log.topics.append('events', [commit(1, 'poison')]);
    expect((await service.failed).message).toBe('Cannot handle this record.');
  });
}
