import type { CommandOf } from '../state/commands.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Result } from '../state/result.js';
import { versionsOf } from './lookup.js';
import { jobKey } from './model.js';

export function tagVersion(draft: Draft, { namespace, jobId, version, tag }: CommandOf<'TagJobVersion'>): Result {
  const job = draft.state.jobs.get(jobKey({ namespace, jobId }));
  if (!job) return refuse('not-found', 'job not found');
  const wanted = version ?? job.version;
  const versions = versionsOf(draft.state, job);
  if (!versions.some((each) => each.version === wanted))
    return refuse('not-found', `job "${jobId}" at version ${wanted} not found`);
  const holder = versions.find((each) => each.tag?.name === tag.name && each.version !== wanted);
  if (holder) return refuse('conflict', `tag ${JSON.stringify(tag.name)} already exists on version ${holder.version}`);
  draft.emit({ type: 'JobVersionTagged', namespace, jobId, version: wanted, tag });
  return DONE;
}

export function untagVersion(draft: Draft, { namespace, jobId, name }: CommandOf<'UntagJobVersion'>): Result {
  const job = draft.state.jobs.get(jobKey({ namespace, jobId }));
  if (!job) return refuse('not-found', 'job not found');
  const holder = versionsOf(draft.state, job).find(({ tag }) => tag?.name === name);
  if (!holder) return refuse('not-found', `tag ${JSON.stringify(name)} not found on job "${jobId}"`);
  draft.emit({ type: 'JobVersionTagged', namespace, jobId, version: holder.version, tag: null });
  return DONE;
}
