import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import kafkajs, { type Admin, type ITopicConfig } from 'kafkajs';
import { alterQuota, startKafka, type TestKafka } from '../../../../test/support/kafka.js';
import { LogUnavailable, RecordsLost } from '../errors.js';
import { logContract } from '../testing/contract.js';
import { commit, grow, namespacesOf, openLog } from '../testing/history.js';
import { afterThisTest, closedAfterwards, quiet, readAll, recordingLogger, take, until } from '../testing/support.js';
import { TOPIC_NAMES } from '../topics/topics.js';
import { openKafkaTopics } from './open.js';
import { newTopic, topicName } from './settings.js';

let kafka: TestKafka;
beforeAll(async () => {
  kafka = await startKafka();
}, 600_000);
afterAll(() => kafka?.stop());

async function connect(region: string, logger = quiet) {
  return closedAfterwards(await openKafkaTopics({ brokers: kafka.brokers, region, logger }));
}

async function administer(work: (admin: Admin) => Promise<unknown>): Promise<void> {
  const admin = new kafkajs.Kafka({ brokers: kafka.brokers, logLevel: kafkajs.logLevel.NOTHING }).admin();
  await admin.connect();
  await work(admin).finally(() => admin.disconnect());
}

logContract(async () => {
  const region = randomUUID();
  return () => connect(region);
});

describe('an events topic that someone else made is refused', () => {
  async function expectRefused(change: (topic: ITopicConfig) => void, objection: string): Promise<void> {
    const region = randomUUID();
    const topic = newTopic(region, 'events', 1);
    change(topic);
    await administer((admin) => admin.createTopics({ topics: [topic], waitForLeaders: false }));
    await expect(connect(region)).rejects.toThrow(`refuses the topic drover.${region}.events: ${objection}`);
  }

  test('with two partitions', () => expectRefused((topic) => (topic.numPartitions = 2), 'it has 2 partitions'));

  test.each([
    ['retention.ms', '604800000'],
    ['retention.bytes', '1000000000'],
    ['cleanup.policy', 'compact'],
    ['unclean.leader.election.enable', 'true'],
    ['flush.messages', '1000'],
    ['max.message.bytes', '1048588'],
    ['compression.type', 'zstd'],
  ])('with %s=%s', (name, value) =>
    expectRefused((topic) => {
      topic.configEntries!.find((entry) => entry.name === name)!.value = value;
    }, `${name} is ${value}`),
  );
});

test('a broker or region that cannot be right is refused at once', async () => {
  await expect(openKafkaTopics({ brokers: ['127.0.0.1'], region: 'eu', logger: quiet })).rejects.toThrow('host:port');
  await expect(connect('eu west')).rejects.toThrow('cannot name a topic');
});

describe('a broker that accepts connections and says nothing', () => {
  async function silentBroker(): Promise<string> {
    const server = closedAfterwards(createServer((socket) => socket.resume().on('error', () => undefined)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  test('is given up on', async () => {
    const opening = openKafkaTopics({ brokers: [await silentBroker()], region: 'eu', logger: quiet, waitMs: 1 });
    await expect(opening).rejects.toThrow('no answer in 3 s');
  });

  test('fails no request while another answers', async () => {
    const brokers = [await silentBroker(), ...kafka.brokers, await silentBroker()];
    const topics = closedAfterwards(await openKafkaTopics({ brokers, region: randomUUID(), logger: quiet }));
    for (const name of TOPIC_NAMES) {
      await topics.append(name, [name]);
      expect(await readAll(topics, name)).toEqual([name]);
    }
  });
});

describe('under a running replica', () => {
  async function running() {
    const region = randomUUID();
    const log = await openLog(await connect(region));
    await grow(log, 3);
    const topic = topicName(region, 'events');
    const wipe = () =>
      administer(async (admin) => {
        await admin.deleteTopics({ topics: [topic] });
        await until(async () => !(await admin.listTopics()).includes(topic));
      });
    return { region, log, wipe };
  }

  test('a deleted log stops it', async () => {
    const { log, wipe } = await running();
    await wipe();
    expect((await log.failed).message).toContain('no longer exists');
    await expect(log.caughtUp()).rejects.toThrow(LogUnavailable);
  });

  test.each([
    ['shorter', 1],
    ['as long', 3],
    ['longer', 9],
  ])('a new log that is %s stops it, and none of that log is applied', async (_, commits) => {
    const { region, log, wipe } = await running();
    const { position } = log.state;
    await wipe();
    await grow(await openLog(await connect(region)), commits, 'of the new log');
    expect(await log.failed).toBeInstanceOf(RecordsLost);
    expect(log.state.position).toEqual(position);
  });
});

test('a broker that throttles for longer than Drover bears silence is waited for', async () => {
  const topics = await connect(randomUUID());
  await alterQuota(kafka, '--add-config', 'producer_byte_rate=100000');
  afterThisTest(() => alterQuota(kafka, '--delete-config', 'producer_byte_rate'));
  // Kafka averages over 10 s, so this is about 4 s too much.
  const large = 'x'.repeat(1_400_000);
  await topics.append('commands', [large]);
  await topics.append('commands', ['next']);
  expect(await topics.endOffset('commands')).toBe(2);
});

test('kill -9 of the broker loses nothing, and readers and starters wait for its return', async () => {
  const region = randomUUID();
  const log = await openLog(await connect(region));
  const impatient = await openLog(await connect(region), { catchUpTimeoutMs: 300 });
  await log.topics.append('events', [commit(1, 'before')]);
  const commands = take(await log.topics.follow('commands', 'end'), 1);

  await kafka.kill();
  await expect(log.topics.append('events', [commit(2, 'during')])).rejects.toThrow(LogUnavailable);
  await expect(impatient.caughtUp()).rejects.toThrow(LogUnavailable);
  const brief = openKafkaTopics({ brokers: kafka.brokers, region, logger: quiet, waitMs: 300 });
  await expect(brief).rejects.toThrow(/Gave up waiting for Kafka after 0.3 s.*ECONNREFUSED/);
  const { logger, lines } = recordingLogger();
  const starting = connect(region, logger);
  await until(() => lines.some(({ msg }) => msg === 'Waiting for Kafka'));

  await kafka.restart();
  const started = await starting;
  await log.topics.append('events', [commit(2, 'after')]);
  await started.append('commands', ['again']);
  await log.caughtUp();
  expect(namespacesOf(log.state)).toEqual(['after', 'before']);
  expect(await readAll(started, 'events')).toHaveLength(3);
  expect(await commands).toEqual(['again']);
});
