import { useSyncExternalStore } from 'react';
import { recall, remember } from './storage';

const stored = (): string => recall('sessionStorage', 'token') ?? recall('localStorage', 'token') ?? '';
const listeners = new Set<() => void>();
let secret = stored();

function take(next: string): void {
  secret = next;
  for (const listener of listeners) listener();
}

// Signing in or out in another tab.
addEventListener('storage', ({ key }) => key === 'drover.token' && take(stored()));

export function currentToken(): string {
  return secret;
}

/** An empty secret signs out. Unless it is to `stay`, it ends with this tab. */
export function setToken(next: string, stay = false): void {
  remember('sessionStorage', 'token', next && !stay ? next : null);
  remember('localStorage', 'token', next && stay ? next : null);
  take(next);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useToken(): string {
  return useSyncExternalStore(subscribe, currentToken);
}
