import { IMPORT_LISTS, type ImportList, type ImportRequest, type Verdict } from '#libs/domain';
import { keyed, type Wire } from '../wire/values.js';

const TYPES: Readonly<Record<ImportList, string>> = {
  NodePools: 'NodePool',
  Namespaces: 'Namespace',
  Jobs: 'Job',
  Nodes: 'Node',
  Allocations: 'Allocation',
};

function about({ list, name, namespace }: Verdict, Message: string): Wire {
  return { Type: TYPES[list], Name: name, Namespace: namespace, Message };
}

export function importShape({ ignored }: ImportRequest, verdicts: readonly Verdict[]): Wire {
  const counts = (wanted: Verdict['status']): Wire =>
    keyed(
      IMPORT_LISTS,
      String,
      (list) => verdicts.filter((each) => each.list === list && each.status === wanted).length,
    );
  const taken = verdicts.filter(({ status }) => status !== 'refused');
  return {
    Imported: counts('imported'),
    Unchanged: counts('unchanged'),
    Refused: counts('refused'),
    Errors: verdicts.filter(({ status }) => status === 'refused').map((verdict) => about(verdict, verdict.note)),
    Warnings: [
      ...ignored.map((Name) => ({ Type: 'Field', Name, Namespace: '', Message: 'an import does not take this' })),
      ...taken.flatMap((verdict) =>
        [verdict.note, ...verdict.warnings].filter(Boolean).map((message) => about(verdict, message)),
      ),
    ],
  };
}
