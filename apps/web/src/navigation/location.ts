import { navigate, useBrowserLocation, useSearch } from 'wouter/use-browser-location';
import { queryString, type Params } from '../api/request';

/** The router decodes some escapes and leaves others, which would confuse a name that has a `%`. This way it decodes none. */
export function useEscapedLocation(): ReturnType<typeof useBrowserLocation> {
  const [pathname, go] = useBrowserLocation();
  return [pathname.replaceAll('%', '%25'), go];
}

export function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** An address in the UI that stays in the present region, unless it names one. */
export function inRegion(address: string): string {
  const url = new URL(address, location.origin);
  const region = new URLSearchParams(location.search).get('region');
  if (region && !url.searchParams.has('region')) url.searchParams.set('region', region);
  return url.pathname + url.search;
}

export function goTo(address: string): void {
  navigate(inRegion(address));
}

/** Replaces the address, so that typing in a filter does not fill the browser's history. */
export function setParams(params: Params): void {
  const present = Object.fromEntries(new URLSearchParams(location.search));
  navigate(location.pathname + queryString({ ...present, ...params }), { replace: true });
}

/** What a page shows is in its address, so that the address can be shared. Empty if it is not given. */
export function useParam(name: string): string {
  return new URLSearchParams(useSearch()).get(name) ?? '';
}
