import type { Budget } from '../hcl/budget.js';

/** The segmenter takes quadratic time, so it gets this much at once. */
const WINDOW_LENGTH = 256;
const SEGMENT_STEPS = 5;

let segmenter: Intl.Segmenter | undefined;

/** What a reader sees as one character each: HCL measures and cuts strings by these. */
export function charactersOf(text: string, budget: Budget): string[] {
  budget.spend(text.length / 4);
  if (!/[\u0300-\uFFFF]|\r/.test(text)) return text.split('');
  budget.spend(text.length * SEGMENT_STEPS);
  segmenter ??= new Intl.Segmenter('en');
  const characters: string[] = [];
  for (let offset = 0; offset < text.length;) {
    const found = Array.from(segmenter.segment(text.slice(offset, offset + WINDOW_LENGTH)), ({ segment }) => segment);
    // The window may have cut its last character, and so have split it from the one before.
    const certain = offset + WINDOW_LENGTH < text.length ? found.slice(0, Math.max(1, found.length - 2)) : found;
    characters.push(...certain);
    offset += certain.join('').length;
  }
  return characters;
}
