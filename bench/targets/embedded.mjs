// Drover in one process, on its file log and PGlite.
import { spawnDrover, systemOf } from './drover.mjs';

export default {
  name: 'drover-embedded',

  start(context) {
    const { dir, port, spawn } = context;
    const args = ['dev', `--data-dir=${dir}`, `--port=${port}`, '--nodes=0'];
    return systemOf(context, () => ({ Drover: [spawnDrover(spawn, 'drover', args)] }));
  },
};
