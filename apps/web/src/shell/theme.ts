import { recall, remember } from '../api/storage';

const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

export function storedTheme(): Theme {
  return THEMES.find((theme) => theme === recall('localStorage', 'theme')) ?? 'system';
}

export function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
}

export function switchTheme(from: Theme): Theme {
  const theme = THEMES[THEMES.indexOf(from) + 1] ?? 'system';
  remember('localStorage', 'theme', theme);
  applyTheme(theme);
  return theme;
}
