import { mkdir, mkdtemp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parseArtifactSource, type ArtifactSource, type ArtifactSpec } from '#libs/domain';
import { messageOf } from '#libs/errors';
import type { Owner } from '../disk/held-directory.js';
import { resolveInside } from '../disk/inside.js';
import { removeTree } from '../disk/remove-tree.js';
import { TreeWriter } from '../disk/tree-writer.js';
import { isMetadataAddress } from './addresses.js';
import { clone } from './git.js';
import { download } from './http.js';
import { install, select } from './install.js';
import { ARTIFACT_LIMITS, type Fetching } from './limits.js';
import { unpack } from './unpack.js';

export interface ArtifactOrder extends Partial<Pick<Fetching, 'limits' | 'isForbidden'>> {
  /** The allocation's directory. */
  readonly root: string;
  readonly task: string;
  /** A directory for this alone, which no task can reach. */
  readonly staging: string;
  /** Whom `chown` gives the files to. */
  readonly owner: Owner | undefined;
  readonly abort: AbortSignal;
  readonly fill: (text: string) => string;
}

async function fetchInto(tree: string, source: ArtifactSource, needsName: boolean, fetching: Fetching): Promise<void> {
  const scratch = dirname(tree);
  if (source.kind === 'git') return clone(source, tree, scratch, fetching);
  const { archive } = source;
  if (needsName && source.fileName === '' && !archive?.container) {
    throw new Error('its URL names no file: set the option filename, or mode = "file"');
  }
  const fileName = source.fileName || 'file';
  const path = archive ? join(scratch, 'archive') : join(tree, fileName);
  await mkdir(archive ? tree : dirname(path), { recursive: true });
  await download(source, path, fetching);
  if (!archive) return;
  const { limits, abort } = fetching;
  const unpackedName = fileName.replace(new RegExp(`(?<=.)\\.${archive.compression}$`), '');
  await unpack(path, archive, { tree: new TreeWriter(tree, limits, abort), fileName: unpackedName, abort });
}

/** Git quotes URLs in its complaints, and the staging directory would mean nothing to a user. */
function causeOf(error: unknown, scratch: string): string {
  const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return messageOf(first)
    .replace(/:\/\/[^/\s]*@/g, '://')
    .replace(/(:\/\/[^\s?]*)(?:\?[^\s'"]*)?/g, '$1')
    .replaceAll(`${scratch}/tree/`, '')
    .replaceAll(`${scratch}/`, '')
    .replace(/\s+/g, ' ');
}

/** Nothing reaches the allocation until all of it has come and been checked. An error's message is fit for an event. */
export async function fetchArtifact(artifact: ArtifactSpec, order: ArtifactOrder): Promise<void> {
  const { root, staging, fill, limits = ARTIFACT_LIMITS, isForbidden = isMetadataAddress } = order;
  const filled = (map: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(Object.entries(map).map(([name, value]) => [name, fill(value)]));
  const timeout = AbortSignal.timeout(limits.timeoutMs);
  let source: ArtifactSource | undefined;
  let scratch = staging;
  try {
    source = parseArtifactSource(fill(artifact.GetterSource), filled(artifact.GetterOptions));
    const path = resolveInside(root, order.task, fill(artifact.RelativeDest || 'local/'));
    const mode = artifact.GetterMode;
    // A git that outlived a killed agent may still be writing to an earlier directory.
    await mkdir(staging, { recursive: true });
    scratch = await mkdtemp(`${staging}/`);
    const tree = join(scratch, 'tree');
    const abort = AbortSignal.any([order.abort, timeout]);
    const headers = filled(artifact.GetterHeaders);
    await fetchInto(tree, source, mode !== 'file', {
      headers,
      insecure: artifact.GetterInsecure,
      limits,
      abort,
      isForbidden,
    });
    const owner = artifact.Chown ? order.owner : undefined;
    await install(await select(tree, source.subdirectory), { root, path, mode, owner }, limits);
  } catch (error) {
    const cause = timeout.aborted ? `it took longer than ${limits.timeoutMs / 1000}s` : causeOf(error, scratch);
    throw new Error(`failed to download artifact${source ? ` "${source.shown}"` : ''}: ${cause}`);
  } finally {
    await removeTree(staging).catch(() => undefined); // Tried again with the next, and with the allocation.
  }
}
