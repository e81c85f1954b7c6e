import { installAndBuildIfNeeded } from './checkout.mjs';
import { runJest } from './run-command.mjs';
import { getProgram } from './test-programs.mjs';

const LEFT_OUT = {
  kafka: '*.kafka.test.ts, and test/e2e on the Kafka stack',
  postgres: '*.postgres.test.ts, *.kafka.test.ts, and test/e2e on the Kafka stack',
  root: '*.root.test.ts',
  kcat: 'test/api/inbox.kafka.test.ts',
  go: "the Go SDK's test in test/sdk",
  python: "python-nomad's test in test/sdk",
  nomad: 'all of test/e2e and test/web',
  chromium: 'all of test/web',
};

installAndBuildIfNeeded();

const missing = [];
await Promise.all(
  Object.entries(getProgram).map(([name, get]) => get().catch((error) => missing.push({ name, why: error.message }))),
);
if (missing.length > 0 && process.env.CI) {
  for (const { name, why } of missing) console.error(`CI runs every test, and cannot without ${name}. ${why}`);
  process.exit(1);
}

process.exitCode = await runJest(process.argv.slice(2), {
  DROVER_TEST_WITHOUT: missing.map(({ name }) => name).join(),
});
for (const { name, why } of missing) console.error(`\nLeft out, for want of ${name}: ${LEFT_OUT[name]}.\n${why}`);
