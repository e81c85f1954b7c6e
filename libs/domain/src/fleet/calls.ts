import type { CommandOf } from '../state/commands.js';
import type { Draft } from '../state/draft.js';
import { byId } from '../state/order.js';
import { DONE, refuse, type Result } from '../state/result.js';
import type { State } from '../state/state.js';
import { backoffMs } from './backoff.js';
import type { Member, ProviderName } from './model.js';
import { outgoingOf, rostersOf } from './roster.js';
import { release } from './shrink.js';

/** A provider's words go into the log for ever, so they are cut short. */
const MAX_MESSAGE_LENGTH = 1000;
const MAX_REPORTED_STRAYS = 1000;

export interface DueCall {
  readonly call: 'create' | 'delete';
  readonly member: Member;
}

function isToBeDeleted({ phase }: Member): boolean {
  return phase === 'releasing' || phase === 'reappeared';
}

/** The members whose machine the provider's listing can say something new about. */
function awaitingListing(state: State): Member[] {
  return ['joining', 'releasing', 'reappeared'].flatMap((phase) => state.membersByPhase.get(phase)).sort(byId);
}

export function awaitsListing(state: State, provider: ProviderName): boolean {
  return awaitingListing(state).some(({ shape }) => shape.provider === provider);
}

/** What the provisioner should ask of its providers now. Both calls are idempotent on the member's id. */
export function dueCalls(state: State, nowMs: number): DueCall[] {
  const deletes = awaitingListing(state).filter((member) => isToBeDeleted(member) && member.deletedIndex === null);
  const creates = (state.membersByPhase.has('creating') ? rostersOf(state) : []).flatMap((roster) =>
    roster.serving.slice(outgoingOf(roster).length).filter(({ phase }) => phase === 'creating'),
  );
  return [
    ...deletes.map((member): DueCall => ({ call: 'delete', member })),
    ...creates.map((member): DueCall => ({ call: 'create', member })),
  ].filter(({ member }) => (member.failure?.retryAtMs ?? 0) <= nowMs);
}

function fail(draft: Draft, { id, failure }: Member, message: string): void {
  const retryAtMs = draft.nowMs + backoffMs((failure?.count ?? 0) + 1);
  draft.emit({ type: 'MemberCallFailed', memberId: id, message: message.slice(0, MAX_MESSAGE_LENGTH), retryAtMs });
}

export function beginCreate(draft: Draft, { memberId, lateMs }: CommandOf<'BeginCreate'>): Result {
  const member = draft.state.members.get(memberId);
  if (member?.phase !== 'creating') return refuse('conflict', `member ${memberId} is no longer to be created`);
  draft.emit({ type: 'MemberCreateBegun', memberId, lateUntilMs: Math.max(member.lateUntilMs, draft.nowMs + lateMs) });
  return DONE;
}

export function reportCall(draft: Draft, { memberId, call, error }: CommandOf<'ReportCall'>): Result {
  const member = draft.state.members.get(memberId);
  if (!member) return refuse('not-found', 'member not found');
  const awaited = call === 'create' ? member.phase === 'creating' : isToBeDeleted(member);
  if (error !== null && awaited) fail(draft, member, `${call} failed: ${error}`);
  else if (error === null && call === 'create') draft.emit({ type: 'MemberCreated', memberId });
  else if (error === null && awaited) draft.emit({ type: 'MemberDeleted', memberId });
  return DONE;
}

type Listing = CommandOf<'ReportListing'>;

/** "Not found" is not "gone": not before the provider has accepted a deletion, nor while a create may still land. */
function judgeByListing(draft: Draft, member: Member, listed: boolean, { asOfIndex, asOfMs }: Listing): void {
  const { id: memberId, created, deletedIndex, openCreates, lateUntilMs } = member;
  if (member.phase === 'joining') {
    const vanished = !listed && !member.abandoned && created && created.index <= asOfIndex && asOfMs >= lateUntilMs;
    if (vanished) draft.emit({ type: 'MemberAbandoned', memberId, reason: 'its machine went before it registered' });
  } else if (deletedIndex !== null && deletedIndex <= asOfIndex) {
    if (listed) fail(draft, member, 'the provider still lists its machine');
    else if (openCreates === 0 || asOfMs >= lateUntilMs) release(draft, member);
  }
}

export function reportListing(draft: Draft, listing: Listing): Result {
  const { state } = draft;
  const { provider, asOfIndex } = listing;
  const known = state.providers.get(provider);
  const error = listing.error?.slice(0, MAX_MESSAGE_LENGTH) ?? null;
  const listed = new Set(listing.machineIds);
  const unknownIds = [...listed].filter((id) => state.members.get(id)?.shape.provider !== provider).sort();
  // A listing that failed says nothing of any machine.
  const strayIds = error === null ? unknownIds.slice(0, MAX_REPORTED_STRAYS) : (known?.strayIds ?? []);
  if (error !== (known?.error ?? null) || JSON.stringify(strayIds) !== JSON.stringify(known?.strayIds ?? [])) {
    draft.emit({ type: 'ProviderListed', provider, strayIds, error });
  }
  if (error !== null) return DONE;
  for (const member of awaitingListing(state)) {
    if (member.shape.provider === provider) judgeByListing(draft, member, listed.has(member.id), listing);
  }
  for (const memberId of [...listed].sort()) {
    const member = state.members.get(memberId);
    const isBack =
      member?.phase === 'released' && member.shape.provider === provider && member.modifyIndex <= asOfIndex;
    if (isBack) draft.emit({ type: 'MemberReappeared', memberId });
  }
  return DONE;
}
