import { expect, test } from '@jest/globals';
import { Kafka, logLevel } from 'kafkajs';
import { PostgresClient } from '#libs/projections';
import { startKafka } from '../../../../test/support/kafka.js';
import { startPostgres } from '../../../../test/support/postgres.js';

async function query(url, sql) {
  const client = new PostgresClient(url);
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

async function withAdmin(brokers, use) {
  const admin = new Kafka({ brokers, logLevel: logLevel.NOTHING }).admin();
  await admin.connect();
  try {
    return await use(admin);
  } finally {
    await admin.disconnect();
  }
}

test('the broker keeps its topics through kill -9', async () => {
  const kafka = await startKafka();
  try {
    await withAdmin(kafka.brokers, (admin) =>
      admin.createTopics({ topics: [{ topic: 'kept' }], waitForLeaders: false }),
    );
    await kafka.kill();
    await kafka.restart();
    expect(await withAdmin(kafka.brokers, (admin) => admin.listTopics())).toEqual(['kept']);
  } finally {
    await kafka.stop();
  }
}, 180_000);

test('Postgres keeps its rows through kill -9, and lets no one in without the password', async () => {
  const postgres = await startPostgres();
  try {
    await query(postgres.url, 'create table kept as select 7 as n');
    await postgres.kill();
    await postgres.restart();
    expect(await query(postgres.url, 'select n from kept')).toEqual([{ n: 7 }]);
    await expect(query(postgres.url.replace(/:\w+@/, ':guess@'), 'select 1')).rejects.toThrow(/password/);
  } finally {
    await postgres.stop();
  }
}, 180_000);
