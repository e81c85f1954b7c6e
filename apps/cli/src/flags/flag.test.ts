import { expect, test } from '@jest/globals';
import { Command } from 'commander';
import { applyVariables, Flag, withFlags } from './flag.js';
import { apiAddresses, databaseUrl, durationMs, host, keyValue, port } from './values.js';

function parse(args, environment = {}) {
  const command = withFlags(new Command().exitOverride(), [
    new Flag('--port <port>', '', port, { fallback: '4646' }),
    new Flag('--kafka', ''),
    new Flag('--no-raw-exec', ''),
    new Flag('--meta <pair>', '', keyValue, { repeatable: true }),
    new Flag('--address <url>', '', apiAddresses, { repeatable: true }),
    new Flag('--database-url <url>', '', databaseUrl, { secret: true }),
  ]);
  applyVariables(command.parse(args, { from: 'user' }), environment);
  return command.opts();
}

test('a flag beats its variable, which beats the default', () => {
  expect(parse(['--port', '1'], { DROVER_PORT: '2' }).port).toBe(1);
  expect(parse([], { DROVER_PORT: '2' }).port).toBe(2);
  expect(parse([], { DROVER_PORT: '' }).port).toBe(4646);
});

test("a switch's variable is read for its value, not its presence", () => {
  expect(parse([])).toMatchObject({ kafka: false, rawExec: true });
  expect(parse(['--kafka', '--no-raw-exec'])).toMatchObject({ kafka: true, rawExec: false });
  expect(parse([], { DROVER_KAFKA: 'false', DROVER_RAW_EXEC: '1' })).toMatchObject({ kafka: false, rawExec: true });
  expect(parse([], { DROVER_KAFKA: 'true', DROVER_RAW_EXEC: '0' })).toMatchObject({ kafka: true, rawExec: false });
  expect(() => parse([], { DROVER_RAW_EXEC: 'off' })).toThrow(
    'DROVER_RAW_EXEC must be true, false, 1 or 0, not "off".',
  );
});

test('lists come from repeated flags, or from commas in a variable', () => {
  expect(Object.fromEntries(parse(['--meta', 'a=1,2', '--meta', 'b==']).meta)).toEqual({ a: '1,2', b: '=' });
  expect(Object.fromEntries(parse([], { DROVER_META: 'a=1, b=' }).meta)).toEqual({ a: '1', b: '' });
  expect(parse(['--address', 'http://a:1/', '--address', 'http://b:1']).address).toEqual(['http://a:1', 'http://b:1']);
});

test('an error never repeats a database password', () => {
  expect(() => parse(['--database-url', 'mysql://u:hunter2@db'])).toThrow(/^--database-url must be [^,]*$/);
});

test.each([
  ['15s', 15_000],
  ['1h30m', 5_400_000],
  ['1.5s', 1_500],
  ['2500ms', 2_500],
])('the duration %s is %d ms', (text, ms) => {
  expect(durationMs('1s', '24h')(text)).toBe(ms);
});

test.each(['15', '', '-1s', '999ms', '25h', '1d', '1s '])('%j is refused as a duration', (text) => {
  expect(() => durationMs('1s', '24h')(text)).toThrow('a duration from 1s to 24h');
});

test.each(['', '10.0.0.256', '127.0.0.1:4646', 'a b'])('%j is refused as a host', (text) => {
  expect(() => host(text)).toThrow('an IP address or a host name');
});
