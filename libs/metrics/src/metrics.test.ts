import { expect, jest, test } from '@jest/globals';
import { Metrics } from './metrics.js';

test('a scrape answers when what it asks has failed or hangs, and invents no value', async () => {
  const metrics = new Metrics('1.2.3', () => Promise.reject(new Error('down')));
  const hang = jest.fn(() => new Promise<number>(() => undefined));
  metrics.addGauges([
    { name: 'hangs', help: 'x', read: hang },
    { name: 'fails', help: 'x', read: () => Promise.reject(new Error('down')) },
  ]);
  const [text] = await Promise.all([metrics.text(), metrics.text()]);
  expect(text).toMatch(/^drover_ready 0$/m);
  expect(text).toMatch(/^process_resident_memory_bytes \d+$/m);
  expect(text).not.toMatch(/^(hangs|fails) /m);
  expect(hang).toHaveBeenCalledTimes(1);
});

test('a label value that has gone leaves no series behind', async () => {
  const metrics = new Metrics('1.2.3', () => Promise.resolve());
  const writers = ['first', 'second'];
  metrics.addGauges([{ name: 'who', help: 'x', label: 'writer', read: () => new Map([[writers.shift()!, 1]]) }]);
  await metrics.text();
  expect((await metrics.text()).match(/^who.*/gm)).toEqual(['who{writer="second"} 1']);
});
