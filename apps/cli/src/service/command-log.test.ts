import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, jest, test } from '@jest/globals';
import { pino } from 'pino';
import { logCommands } from './command-log.js';

test("neither a burst nor the agents' reports flood the log", async () => {
  const clock = jest.spyOn(performance, 'now').mockReturnValue(0);
  const lines = [];
  let tell;
  const logger = pino({}, { write: (line) => lines.push(JSON.parse(line)) });
  logCommands({ commands: { onEnded: (listener) => (tell = listener) } }, logger);
  const end = (command, fate = 'accepted') => tell({ commandId: 'c', command, actor: 'node:a', fate, durationMs: 1 });

  end('ReportAllocations');
  await nextTurn();
  expect(lines).toEqual([]);
  for (let count = 0; count < 500; count++) end('StopJob');
  await nextTurn();
  expect(lines).toHaveLength(50);
  clock.mockReturnValue(1000);
  end('StopJob', 'unknown');
  expect(lines.at(-1)).toMatchObject({ level: 40, commandId: 'c', outcome: 'unknown' });
  clock.mockRestore();
});
