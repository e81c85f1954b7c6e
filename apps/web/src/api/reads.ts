import { useInfiniteQuery, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useRef } from 'react';
import { ask, request, statusOf, type Params } from './request';
import { restAfter } from './waiting';

const PAGE_ROWS = 50;
/** Each page that is shown is read again at every change. */
const MAX_PAGES = 20;

export interface Reading<Answer = unknown> {
  readonly params?: Params;
  /** The events after which it is read again: a topic, or `Topic:key` with an object's, job's or node's ID. */
  readonly on?: readonly string[];
  /** For what the event stream says nothing of. */
  readonly everyMs?: number | ((last: Answer | undefined) => number | false);
  /** The answer, if the API has no such object. */
  readonly missing?: Answer;
  readonly enabled?: boolean;
  /** While the answer to new `params` is on its way, the last one stays. */
  readonly smooth?: boolean;
}

export function useRead<Answer>(route: string, reading: Reading<Answer> = {}): UseQueryResult<Answer> {
  const { params, on = [], everyMs, missing, enabled = true, smooth } = reading;
  const tookMs = useRef(0);
  return useQuery<Answer>({
    queryKey: [route, params],
    async queryFn({ signal }) {
      const startMs = performance.now();
      try {
        return await ask<Answer>(route, { params, signal });
      } catch (error) {
        if (missing !== undefined && statusOf(error) === 404) return missing;
        throw error;
      } finally {
        tookMs.current = performance.now() - startMs;
      }
    },
    meta: { on },
    refetchInterval({ state }) {
      const wantedMs = typeof everyMs === 'function' ? everyMs(state.data) : everyMs;
      return wantedMs ? restAfter(tookMs.current, wantedMs) : false;
    },
    enabled,
    placeholderData: (last, query) => (smooth && query?.queryKey[0] === route ? last : undefined),
  });
}

export interface Listing<Row> {
  readonly data: readonly Row[] | undefined;
  readonly error: Error | null;
  readonly refetch: () => unknown;
  readonly hasMore: boolean;
  /** Undefined at the end of the list, and at the limit. */
  readonly loadMore: (() => void) | undefined;
}

/** A list that the API pages, newest first. */
export function useListing<Row>(route: string, { params, on = [] }: Pick<Reading, 'params' | 'on'>): Listing<Row> {
  const { data, error, refetch, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: [route, params, 'pages'],
    initialPageParam: '',
    async queryFn({ pageParam, signal }): Promise<{ rows: Row[]; next: string | null }> {
      const page = { reverse: true, per_page: PAGE_ROWS, next_token: pageParam };
      const response = await request(route, { params: { ...page, ...params }, signal });
      return { rows: await response.json(), next: response.headers.get('X-Nomad-NextToken') };
    },
    getNextPageParam: ({ next }) => next,
    meta: { on },
  });
  const mayLoad = hasNextPage && (data?.pages.length ?? 0) < MAX_PAGES;
  return {
    data: data?.pages.flatMap(({ rows }) => rows),
    error,
    refetch,
    hasMore: hasNextPage,
    loadMore: mayLoad ? () => void fetchNextPage() : undefined,
  };
}
