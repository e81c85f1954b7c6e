import type { NodeNames } from '../node/find.js';
import { EXIT } from '../program/exit.js';
import { aligned } from '../terminal/layout.js';
import { printLines, report } from '../terminal/output.js';
import { bold, dim, green, joined, red, type Text } from '../terminal/text.js';
import { abridged, counted, shortId } from '../terminal/words.js';
import { groupName, type Move, type Preview, type Remaining } from './wire.js';

const MAX_NAMED_GROUPS = 5;

export interface PreviewFlags {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

const isStuck = (move: Move): boolean => move.TargetNodeID === null;
const isRisky = (move: Move): boolean => move.Outage === true || isStuck(move);

function groupsOf(moves: readonly Move[]): string {
  const names = [...new Set(moves.map(groupName))];
  const others = names.length - MAX_NAMED_GROUPS;
  return names.slice(0, MAX_NAMED_GROUPS).join(', ') + (others > 0 ? ` and ${others} more` : '');
}

function verdictOf({ Safe, Moves }: Preview): Text {
  if (Safe) return [green('Safe:'), ' every copy has somewhere to go, and no service goes down.'];
  const down = groupsOf(Moves.filter((move) => move.Outage));
  const stuck = groupsOf(Moves.filter((move) => isStuck(move) && !move.Outage));
  const risks = [down && `it would cause an outage of ${down}`, stuck && `${stuck} cannot be moved`].filter(Boolean);
  return [bold(red('Not safe:')), ` ${risks.join('; ') || 'it puts work at risk that this token may not see'}.`];
}

/** `subject` is what would be done: `Draining node-1`. With `names`, each move says which node it leaves. */
export function printPreview(preview: Preview, subject: string, names?: NodeNames): void {
  const { Safe, Moves, Stops } = preview;
  if (Safe && Moves.length + Stops.length === 0) return printLines([`${subject} moves nothing.`]);
  const row = (what: Text, copy: Remaining, from: string): Text[] => [
    what,
    shortId(copy.AllocID),
    groupName(copy),
    ...(names ? [from] : []),
    copy.Reason,
  ];
  const rows = [
    ...[...Moves.filter(isRisky), ...Moves.filter((move) => !isRisky(move))].map((move) => {
      const what = move.Outage ? red('outage') : isStuck(move) ? red('stuck') : green('move');
      return row(what, move, `on ${names?.(move.NodeID)}`);
    }),
    ...Stops.map((stop) => row(dim('stop'), stop, '')),
  ];
  const stops = Stops.length > 0 && `stops ${Stops.length}`;
  printLines([
    bold(joined([`${subject} moves ${counted(Moves.length, 'allocation')}`, stops], ' and ')),
    ...abridged(rows, (some) => aligned(some, 2)),
    verdictOf(preview),
  ]);
}

/** Ends a dry run, and returns its exit code. */
export function endDryRun(preview: { readonly Safe: boolean }): number {
  report(preview);
  return preview.Safe ? EXIT.done : EXIT.notSafe;
}
