import { interpolator, nodeVariables, taskEnvironment, type TaskSpec } from '#libs/domain';
import { fetchArtifact } from '../artifacts/fetch-artifact.js';
import { resolveInside, writeInside } from '../disk/inside.js';
import { ownerOf, type Account } from '../drivers/index.js';
import type { TaskRunner } from './task-runner.js';

/** The restart policy applies to it. */
export class DownloadError extends Error {}

async function writePayload({ host, spec }: TaskRunner): Promise<void> {
  const { Payload } = host.context.job;
  if (!spec.DispatchPayload || !Payload) return;
  const root = host.store.directory;
  const path = resolveInside(root, spec.Name, `local/${spec.DispatchPayload.File}`);
  await writeInside(root, path, Buffer.from(Payload, 'base64'), { mode: 0o644, owner: await ownerOf(spec) });
}

/** A container's user is looked up on the node, so it is best given as a number. */
function artifactOwnerOf(spec: TaskSpec): Promise<Account | undefined> {
  return ownerOf(spec.Driver === 'docker' ? { ...spec, Driver: 'raw_exec' } : spec);
}

/** Puts a task's directories, payload and artifacts in place. What an earlier start put there is not fetched again. */
export async function furnish(task: TaskRunner, abort: AbortSignal): Promise<void> {
  const { host, name, spec } = task;
  const { store } = host;
  await store.createDirectories(name);
  if (task.record.furnished === 0) {
    await writePayload(task);
    task.record = { ...task.record, furnished: 1 };
  }
  const missing = spec.Artifacts.slice(task.record.furnished - 1);
  if (missing.length === 0) return;

  task.note({ type: 'Downloading Artifacts', message: 'Client is downloading artifacts' });
  const context = { ...host.context, task: spec, hostPaths: true };
  const fill = interpolator(taskEnvironment(context), nodeVariables(context));
  const owner = missing.some((artifact) => artifact.Chown) ? await artifactOwnerOf(spec) : undefined;
  const order = { root: store.directory, task: name, staging: store.artifactStaging(name), owner, abort, fill };
  for (const artifact of missing) {
    await fetchArtifact(artifact, order).catch((error: Error) => Promise.reject(new DownloadError(error.message)));
    task.update({ ...task.record, furnished: task.record.furnished + 1 });
  }
}
