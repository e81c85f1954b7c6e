import { useQueryClient, type QueryClient } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { parseJson } from './json';
import { Refresher } from './refresher';
import { piecesOf, request, statusOf } from './request';
import { openSession, type Session } from './session';
import { pause, useIsVisible } from './waiting';

const RETRY_MS = { first: 500, max: 8000 };
/** The API writes every 10 s, so a connection that is silent for this long is dead. */
const SILENCE_MS = 35_000;
/** For a token that may not read the stream. */
const POLL_MS = 10_000;

export type Liveness = 'connecting' | 'live' | 'reconnecting' | 'polling';

interface StreamEvent {
  readonly Topic: string;
  readonly Key: string;
  readonly FilterKeys: readonly string[] | null;
  readonly Payload: { readonly Allocation?: { readonly NodeID: string } };
}

function subjectsOf({ Topic, Key, FilterKeys, Payload }: StreamEvent): string[] {
  const keys = [Key, ...(FilterKeys ?? []), Payload.Allocation?.NodeID];
  return [Topic, ...keys.flatMap((key) => (key ? `${Topic}:${key}` : []))];
}

async function stream(index: number, refresher: Refresher, onOpen: () => void, stop: AbortSignal): Promise<void> {
  const silent = new AbortController();
  const watch = (): number => setTimeout(() => silent.abort(), SILENCE_MS);
  let watchdog = watch();
  try {
    const signal = AbortSignal.any([stop, silent.signal]);
    const response = await request('event/stream', { params: { namespace: '*', index: index + 1 }, signal });
    onOpen();
    let partial = '';
    for await (const piece of piecesOf(response)) {
      clearTimeout(watchdog);
      watchdog = watch();
      const lines = piece.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      const events = lines.flatMap((line) => parseJson<{ Events?: StreamEvent[] }>(line).Events ?? []);
      refresher.touch(events.flatMap(subjectsOf));
    }
  } finally {
    clearTimeout(watchdog);
  }
}

/** After a gap it skips what it missed, which may be hours of events, and reads the page again. */
async function follow(
  client: QueryClient,
  known: number | undefined,
  report: (liveness: Liveness) => void,
  signal: AbortSignal,
): Promise<void> {
  const refresher = new Refresher(client);
  let retryMs = RETRY_MS.first;
  const onOpen = (): void => {
    retryMs = RETRY_MS.first;
    report('live');
  };
  for (let index = known; !signal.aborted; index = undefined) {
    try {
      if (index === undefined) {
        index = (await openSession({ signal }))?.index;
        void client.invalidateQueries();
      }
      if (index !== undefined) await stream(index, refresher, onOpen, signal);
    } catch (error) {
      // A stream that is cut because its token has ended is found out by the next turn.
      if (statusOf(error) === 403) retryMs = POLL_MS;
    }
    if (signal.aborted) return;
    report(retryMs === POLL_MS ? 'polling' : 'reconnecting');
    await pause(retryMs, signal);
    retryMs = Math.min(retryMs * 2, RETRY_MS.max);
  }
}

/** Keeps every read on the page up to date, for as long as the page can be seen. */
export function useLiveUpdates(session: Session | null | undefined): Liveness {
  const client = useQueryClient();
  const [liveness, setLiveness] = useState<Liveness>('connecting');
  const isVisible = useIsVisible();
  const isOpen = Boolean(session);
  const hasBegun = useRef(false);
  // Only the first stream can go on from the session, before which the page had read nothing.
  const begin = useEffectEvent((): number | undefined => {
    const index = hasBegun.current ? undefined : session?.index;
    hasBegun.current = true;
    return index;
  });

  useEffect(() => {
    if (!isOpen) return undefined;
    const known = begin();
    if (!isVisible) return undefined;
    const leaving = new AbortController();
    void follow(client, known, setLiveness, leaving.signal);
    return () => leaving.abort();
  }, [client, isOpen, isVisible]);

  return liveness;
}
