import { useEffect, useState } from 'react';
import { path, piecesOf, request } from '../api/request';
import { useIsVisible } from '../api/waiting';

const FIRST_BYTES = 64 * 1024;
const MAX_CHARACTERS = 256 * 1024;
/** A task may write faster than a page can be drawn. */
const DRAW_MS = 100;

export interface LogTail {
  /** Undefined until the node has answered. */
  readonly text: string | undefined;
  readonly error: Error | null;
  readonly hasEnded: boolean;
}

const OPENING: LogTail = { text: undefined, error: null, hasEnded: false };

/** Follows the end of a task's log while the tab can be seen. Another `attempt` opens it again. */
export function useLogTail(allocId: string, task: string, type: string, attempt: string): LogTail {
  const [tail, setTail] = useState(OPENING);
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isVisible) return undefined;
    const leaving = new AbortController();
    let latest = OPENING;
    const drawing = setInterval(() => setTail(latest), DRAW_MS);
    const follow = async (): Promise<void> => {
      const params = { task, type, follow: true, plain: true, origin: 'end', offset: FIRST_BYTES };
      const response = await request(path`client/fs/logs/${allocId}`, { params, signal: leaving.signal });
      latest = { ...latest, text: '' };
      for await (const piece of piecesOf(response)) {
        latest = { ...latest, text: `${latest.text}${piece}`.slice(-MAX_CHARACTERS) };
      }
    };
    follow().then(
      () => (latest = { ...latest, hasEnded: true }),
      (error: Error) => (latest = { ...latest, hasEnded: true, error: latest.text === undefined ? error : null }),
    );
    return () => {
      leaving.abort();
      clearInterval(drawing);
    };
  }, [allocId, task, type, attempt, isVisible]);
  return tail;
}
