import { createContext, use } from 'react';
import { request, statusOf, type Asking } from './request';
import type { Token } from './types';

export interface Session {
  readonly token: Token;
  /** The end of the log when it began. */
  readonly index: number;
}

/** Null if the token, or the lack of one, is refused. */
export async function openSession(asking?: Asking): Promise<Session | null> {
  try {
    const response = await request('acl/token/self', asking);
    return { token: await response.json(), index: Number(response.headers.get('X-Nomad-Index')) };
  } catch (error) {
    if (statusOf(error) === 403) return null;
    throw error;
  }
}

export const SessionContext = createContext<Session | null | undefined>(undefined);

export function useSession(): Session | null | undefined {
  return use(SessionContext);
}

export const hasAcls = (session: Session | null | undefined): boolean => session?.token.AccessorID !== 'acls-disabled';
