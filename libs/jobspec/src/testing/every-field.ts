import { Sequence, Mapping, type Value } from '../hcl/value.js';
import { job } from '../job/job.js';
import { BOOL, DURATION, TEXT, type Field, type Scalar, type Table } from '../job/table.js';

/** Those that Nomad does not know, drops, or takes only with certain values. */
const LEFT_OUT = new Set(['MaxSurge', 'ReservedPorts', 'secrets', 'tasks', 'hosts', 'property']);

function takes(scalar: Scalar, value: Value): boolean {
  try {
    scalar.read(value);
    return true;
  } catch {
    return false;
  }
}

/**
 * A job file with every block of the table. With `withArguments` it also sets every argument, each to a value of its
 * own; `flag` says which of the booleans are true.
 */
export function everyField(withArguments: boolean, flag: (place: number) => boolean = () => true): string {
  let count = 0;

  function sample(scalar: Scalar, place: number): string {
    const number = (++count % 100) + 1;
    if (scalar === BOOL) return String(flag(place));
    if (scalar === DURATION) return `"${number}s"`;
    if (scalar === TEXT) return `"text${count}"`;
    if (takes(scalar, new Sequence([]))) return `[${number}]`;
    return takes(scalar, new Mapping([])) ? `{ key = ${number} }` : String(number);
  }

  function line(field: Field, place: number): string {
    if (field.kind === 'argument') {
      return withArguments || field.required ? `${field.name} = ${sample(field.scalar, place)}` : '';
    }
    if (field.kind === 'map')
      return `${field.name} {\n${withArguments ? `key = ${sample(field.item ?? TEXT, place)}` : ''}\n}`;
    return 'table' in field ? block(field.name, field.table) : '';
  }

  function block(name: string, { fields }: Table): string {
    const label = Object.values(fields).some(({ kind }) => kind === 'label') ? '"cpu"' : '';
    const isShorthand = (key: string): boolean => 'Operand' in fields && /^[a-z]/.test(key);
    const lines = Object.entries(fields)
      .filter(([key]) => !LEFT_OUT.has(key) && !isShorthand(key) && !(name === 'scaling' && key === 'Type'))
      .map(([, field], place) => line(field, place));
    return `${name} ${label} {\n${lines.filter(Boolean).join('\n')}\n}`;
  }

  return `${block('job', job)}\n`;
}
