// Runs, scales and stops a job through Drover's inbox topic, and prints each receipt. See docs/producers.md.
//   node examples/producer.mjs [--brokers 127.0.0.1:9092] [--region global] [--keep]
import { randomUUID } from 'node:crypto';
import { parseArgs } from 'node:util';
import kafkajs from 'kafkajs';

const SOURCE = '/examples/producer';
const PATIENCE_MS = 120_000;

const { values: flags } = parseArgs({
  options: {
    brokers: { type: 'string', default: process.env.DROVER_KAFKA_BROKERS ?? '127.0.0.1:9092' },
    region: { type: 'string', default: 'global' },
    // Leaves the job running.
    keep: { type: 'boolean', default: false },
  },
});

const task = { Name: 'sleep', Driver: 'raw_exec', Config: { command: '/bin/sleep', args: ['3600'] } };
// It asks for no deployment, since one that is still running would refuse the scaling.
const job = { ID: 'from-kafka', TaskGroups: [{ Name: 'main', Update: { MaxParallel: 0 }, Tasks: [task] }] };

/** An id names one intention. Sending the same event again is always safe. */
function event(type, data) {
  return { specversion: '1.0', id: randomUUID(), source: SOURCE, type: `drover.${type}`, subject: job.ID, data };
}

const events = [event('job.register', { Job: job }), event('job.scale', { Target: { Group: 'main' }, Count: 2 })];
if (!flags.keep) events.push(event('job.stop', { Purge: true }));

const kafka = new kafkajs.Kafka({ brokers: flags.brokers.split(','), logLevel: kafkajs.logLevel.NOTHING });
const [inbox, receipts] = [`drover.${flags.region}.inbox`, `drover.${flags.region}.receipts`];
const admin = kafka.admin();
const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
const consumer = kafka.consumer({ groupId: `drover-example-${randomUUID()}`, maxWaitTimeInMs: 500 });

function fail(reason) {
  console.error(`Kafka at ${flags.brokers}, region ${flags.region}: ${reason}`);
  process.exit(1);
}

async function exchange() {
  await Promise.all([admin.connect(), producer.connect(), consumer.connect()]);
  // Taken before sending, so that no receipt is missed.
  const ends = await admin.fetchTopicOffsets(receipts);
  // Messages keep their order within a partition, so these share a key.
  await producer.send({ topic: inbox, messages: events.map((each) => ({ key: job.ID, value: JSON.stringify(each) })) });

  const awaited = new Map(events.map((each) => [each.id, each]));
  await consumer.subscribe({ topic: receipts, fromBeginning: true });
  await new Promise((resolve, reject) => {
    async function eachMessage({ message }) {
      const sent = awaited.get(String(message.key));
      if (!sent) return;
      const { data } = JSON.parse(message.value);
      console.log(`${sent.type}: ${data.Status} at index ${data.Index} ${data.Error}`.trim());
      if (data.Status !== 'accepted') process.exitCode = 1;
      awaited.delete(sent.id);
      if (awaited.size === 0) resolve();
    }
    consumer.run({ eachMessage, autoCommit: false }).catch(reject);
    for (const { partition, high } of ends) consumer.seek({ topic: receipts, partition, offset: high });
  });
  await Promise.all([admin.disconnect(), producer.disconnect(), consumer.disconnect()]);
}

setTimeout(() => fail('no receipt came. Is Drover running?'), PATIENCE_MS).unref();
await exchange().catch((error) => fail(error.message));
