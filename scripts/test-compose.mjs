import { installAndBuildIfNeeded } from './checkout.mjs';
import { runCommand, runJest } from './run-command.mjs';
import { getProgram } from './test-programs.mjs';

// A project and a port of its own, so that a stack the user runs is never touched.
const PROJECT = 'drover-test';
// These start clusters of their own, and `npm test` runs them.
const DEV_ONLY = '--testPathIgnorePatterns=/(acl|fleet|regions|tasks|.*\\.kafka)\\.test\\.ts$';

installAndBuildIfNeeded();
await getProgram.nomad().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
const { freePort } = await import('../dist/apps/cli/src/dev/ports.js');
const variables = {
  DROVER_PORT: String(await freePort()),
  DROVER_KAFKA_PORT: String(await freePort()),
  DROVER_TEST_COMPOSE_PROJECT: PROJECT,
};
const compose = (...args) => runCommand('docker', ['compose', '--project-name', PROJECT, ...args], variables);

await compose('down', '--volumes', '--timeout', '0'); // What an interrupted run may have left.
let code = await compose('up', '--build', '--wait');
const broker = `127.0.0.1:${variables.DROVER_KAFKA_PORT}`;
if (code === 0) code = await runCommand(process.execPath, ['examples/producer.mjs', '--brokers', broker], variables);
if (code !== 0) await compose('logs', '--tail', '30');
await compose('down', '--volumes', '--timeout', '0'); // The tests bring up clusters that the producer has not touched.
if (code === 0) {
  code = await runJest(['--runInBand', '--roots', 'test/e2e', DEV_ONLY, '--ci', ...process.argv.slice(2)], variables);
  await compose('down', '--volumes', '--timeout', '0');
}
process.exitCode = code;
