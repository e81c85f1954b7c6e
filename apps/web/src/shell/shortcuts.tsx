import { useRef, type ReactNode } from 'react';
import { goTo } from '../navigation/location';
import { Dialog } from '../widgets/dialog';
import { useKeys } from '../widgets/keys';
import { SECTIONS } from './sections';

export type Overlay = 'search' | 'shortcuts';

const SHORTCUTS: readonly (readonly [keys: string, what: string])[] = [
  ['/', 'Search for anything'],
  ['f', "Filter this page's list"],
  ['j k', 'Next and previous row'],
  ['Enter', 'Open the row'],
  ['[ ]', 'Earlier and later, on a timeline'],
  ['Ctrl Enter', 'Plan, in the editor'],
  ['Esc', 'Close a dialog'],
  ...SECTIONS.map(({ key, name }) => [`g ${key}`, `Go to ${name}`] as const),
];

function stepRow(step: 1 | -1): void {
  const controls = [...document.querySelectorAll('main [data-row]')].flatMap(
    (row) => row.querySelector<HTMLElement>('a, button') ?? [],
  );
  const row = document.activeElement?.closest('[data-row]');
  const at = controls.findIndex((control) => row?.contains(control));
  controls[at < 0 ? 0 : at + step]?.focus();
}

export function useShortcuts(open: (overlay: Overlay) => void): void {
  const afterG = useRef(false);
  const actions = new Map<string, () => void>([
    ['/', () => open('search')],
    ['?', () => open('shortcuts')],
    ['f', () => document.querySelector<HTMLElement>('main .filter')?.focus()],
    ['j', () => stepRow(1)],
    ['k', () => stepRow(-1)],
  ]);
  useKeys((key) => {
    const section = afterG.current ? SECTIONS.find((each) => each.key === key) : undefined;
    afterG.current = key === 'g';
    const action = section ? () => goTo(section.address) : actions.get(key);
    action?.();
    return action !== undefined;
  });
}

export function ShortcutsDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog label="Keyboard shortcuts" className="wide" onClose={onClose}>
      <h2>Keyboard shortcuts</h2>
      <dl className="shortcuts">
        {SHORTCUTS.map(([keys, what]) => (
          <div key={keys}>
            <dd>{what}</dd>
            <dt>
              {keys.split(' ').map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
