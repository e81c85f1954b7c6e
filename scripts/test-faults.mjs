import { installAndBuildIfNeeded } from './checkout.mjs';
import { runCommand } from './run-command.mjs';
import { getProgram } from './test-programs.mjs';

installAndBuildIfNeeded();
await Promise.all([getProgram.kafka(), getProgram.postgres()]).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
process.exitCode = await runCommand(process.execPath, ['dist/test/faults/main.js', ...process.argv.slice(2)]);
