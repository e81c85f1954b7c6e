import { expect, test } from '@jest/globals';
import { TOPIC_NAMES, type TopicName } from '../topics/topics.js';
import { newTopic, objections } from './settings.js';

function made(name: TopicName, brokers: number) {
  const { replicationFactor, configEntries = [] } = newTopic('global', name, brokers);
  const settings = new Map(configEntries.map(({ name, value }) => [name, value]));
  return { partitions: 1, replicas: replicationFactor!, settings };
}

test.each([
  [1, 1, '1', '1'],
  [2, 2, '2', undefined],
  [5, 3, '2', undefined],
])('on %i brokers, events has %i replicas, and Drover accepts what it makes', (brokers, replicas, inSync, flush) => {
  const events = made('events', brokers);
  expect(events.replicas).toBe(replicas);
  expect([events.settings.get('min.insync.replicas'), events.settings.get('flush.messages')]).toEqual([inSync, flush]);
  expect(TOPIC_NAMES.flatMap((name) => objections(name, made(name, brokers)))).toEqual([]);
});

test('replicas do not make up for flushing when one of them may acknowledge alone', () => {
  const events = made('events', 3);
  events.settings.set('min.insync.replicas', '1');
  expect(objections('events', events)).toEqual([expect.stringContaining('or set min.insync.replicas to 2')]);
});
