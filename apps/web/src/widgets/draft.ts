import { useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';

/**
 * What has been typed and not yet sent, or null. It is kept with the answers, and so survives a look at another page,
 * and ends with the token.
 */
export function useDraft<Draft>(name: string): [draft: Draft | null, setDraft: (draft: Draft | null) => void] {
  const client = useQueryClient();
  const queryKey = ['draft', name];
  const [draft, setDraft] = useState<Draft | null>(() => client.getQueryData<Draft | null>(queryKey) ?? null);
  const keep = (next: Draft | null): void => {
    client.setQueryDefaults(['draft'], { gcTime: Infinity });
    client.setQueryData(queryKey, next);
    setDraft(next);
  };
  return [draft, keep];
}
