import { followWrite } from '../evaluation/monitor.js';
import type { FollowFlags } from '../program/follow.js';
import { route, type Api } from '../remote/api.js';
import type { Written } from '../remote/wire.js';
import { report } from '../terminal/output.js';
import { findOneAlloc, titleOf } from './find.js';

interface TaskFlags {
  readonly task?: string;
}

export async function stopAlloc(
  api: Api,
  flags: FollowFlags & { readonly shutdownDelay: boolean },
  text: string,
): Promise<number> {
  const alloc = await findOneAlloc(api, text);
  const written = await api.put<Written>(
    route`allocation/${alloc.ID}/stop`,
    {},
    { no_shutdown_delay: !flags.shutdownDelay },
  );
  return followWrite(api, written, `Stopping ${titleOf(alloc)}.`, flags);
}

export async function restartAlloc(
  api: Api,
  flags: TaskFlags & { readonly allTasks?: boolean },
  text: string,
  task = flags.task,
): Promise<void> {
  const alloc = await findOneAlloc(api, text);
  const answer = await api.put(route`client/allocation/${alloc.ID}/restart`, {
    TaskName: task,
    AllTasks: flags.allTasks,
  });
  report(answer, `Restarted ${task ? `${task} of ` : ''}${titleOf(alloc)}.`);
}

export async function signalAlloc(
  api: Api,
  flags: TaskFlags & { readonly signal: string },
  text: string,
  task = flags.task,
): Promise<void> {
  // The API would take an empty one for SIGKILL.
  if (flags.signal === '') throw new Error('--signal is empty.');
  const alloc = await findOneAlloc(api, text);
  const answer = await api.put(route`client/allocation/${alloc.ID}/signal`, { Task: task, Signal: flags.signal });
  report(answer, `Sent ${flags.signal} to ${task ? `${task} of ` : ''}${titleOf(alloc)}.`);
}
