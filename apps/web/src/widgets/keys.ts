import { useEffect, useEffectEvent } from 'react';

function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.matches('input:not([type=checkbox]), textarea, select');
}

/** Hears plain keys, except in a field or behind a dialog. The handler says whether it took the key. */
export function useKeys(handle: (key: string) => boolean): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    // Some layouts need AltGr, which reads as Ctrl and Alt, for a bracket.
    const isChord = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
    if (isChord || isTyping(event) || document.querySelector('dialog[open]')) return;
    if (handle(event.key)) event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}
