import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Router } from 'wouter';
import { statusOf } from '../api/request';
import { useToken } from '../api/token';
import { useEscapedLocation, useParam } from '../navigation/location';
import { Shell } from './shell';

const MAX_RETRIES = 2;

function newClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      // Drover may be on this very machine, so the browser's idea of being offline does not count.
      queries: {
        networkMode: 'always',
        // Coming back to the tab reopens the event stream, which reads everything again.
        refetchOnWindowFocus: false,
        retry: (failures, error) => failures < MAX_RETRIES && statusOf(error) === 429,
        gcTime: 60_000,
      },
      mutations: { networkMode: 'always', gcTime: 0 },
    },
  });
}

function WithOwnAnswers(): ReactNode {
  const [client] = useState(newClient);
  return (
    <QueryClientProvider client={client}>
      <Shell />
    </QueryClientProvider>
  );
}

/** Another region or another token starts afresh, so that no answer outlives who asked for it, or where. */
export function App(): ReactNode {
  const key = JSON.stringify([useParam('region'), useToken()]);
  return (
    <Router hook={useEscapedLocation}>
      <WithOwnAnswers key={key} />
    </Router>
  );
}
