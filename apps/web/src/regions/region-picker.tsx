import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { useRead } from '../api/reads';
import { queryString } from '../api/request';
import { useParam } from '../navigation/location';
import { sectionOf } from '../shell/sections';

/** Asked of the API that served the page, which answers even when the chosen region does not. */
export const HERE = { region: '' };

export function useRegions(): UseQueryResult<string[]> {
  return useRead('regions', { params: HERE });
}

export function RegionPicker(): ReactNode {
  const chosen = useParam('region');
  const { data: regions = [] } = useRegions();
  // A token that may not read this leaves the region unnamed.
  const members = { params: HERE, enabled: regions.length > 1 };
  const home = useRead<{ ServerRegion: string }>('agent/members', members).data?.ServerRegion;
  if (regions.length < 2 && !chosen) return null;
  // Jobs and nodes belong to one region, so only the section carries over.
  const choose = (region: string): void =>
    navigate((sectionOf(location.pathname)?.address ?? '/ui') + queryString({ region }));
  const others = [...new Set([...regions, chosen])].filter((name) => name && name !== home);
  return (
    <select aria-label="Region" value={chosen === home ? '' : chosen} onChange={({ target }) => choose(target.value)}>
      <option value="">{home ? `Region: ${home}` : 'This region'}</option>
      {others.map((name) => (
        <option key={name} value={name}>
          Region: {name}
        </option>
      ))}
    </select>
  );
}
