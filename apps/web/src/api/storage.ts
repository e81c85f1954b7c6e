type Place = 'localStorage' | 'sessionStorage';

// A browser that is set to keep no site data throws at the very mention of its storage.

export function recall(place: Place, key: string): string | null {
  try {
    return window[place].getItem(`drover.${key}`);
  } catch {
    return null;
  }
}

export function remember(place: Place, key: string, value: string | null): void {
  try {
    if (value === null) window[place].removeItem(`drover.${key}`);
    else window[place].setItem(`drover.${key}`, value);
  } catch {
    // It then lasts as long as the page.
  }
}
