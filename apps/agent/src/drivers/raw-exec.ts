import { rawExecLaunch } from '#libs/domain';
import { spawnHeld } from '../process/spawn.js';
import { systemProcessTable } from '../process/table.js';
import type { Driver } from './driver.js';
import { ProcessRun } from './process-run.js';

export const rawExecDriver: Driver = {
  attributes: {},
  async hold({ context, files, logPrefix }) {
    const { task, directory } = context;
    const held = await spawnHeld({
      launch: rawExecLaunch(context, task),
      taskDirectory: `${directory}/${task.Name}`,
      logConfig: task.LogConfig,
      table: systemProcessTable(),
      logPrefix,
      files,
    });
    const handle = { driver: 'raw_exec' as const, ...held.process.run, cgroups: [], address: null };
    const run = new ProcessRun(handle, files, held.wrapperExit);
    return {
      run,
      cancel: async () => held.cancel(),
      async release(abort) {
        held.release();
        if (await run.hasStarted(abort)) return;
        await run.gone(0, abort);
        throw new Error('its wrapper ended before it could start the command, or could not create its pipes');
      },
    };
  },
};
