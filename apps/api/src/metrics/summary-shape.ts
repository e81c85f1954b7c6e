import type { Metrics } from '#libs/metrics';
import type { Wire } from '../wire/values.js';

type Family = Awaited<ReturnType<Metrics['values']>>[number];
type Sample = Family['values'][number];

const labelsOf = ({ labels }: Sample): Record<string, string> =>
  Object.fromEntries(Object.entries(labels).map(([name, value]) => [name, String(value)]));

/** A histogram's samples of one kind, such as its sums. */
const partOf = ({ name, values }: Family, suffix: string): Sample[] =>
  values.filter((sample) => 'metricName' in sample && sample.metricName === `${name}_${suffix}`);

function sampled(family: Family): Wire[] {
  const sums = partOf(family, 'sum');
  return partOf(family, 'count').map((count, at) => {
    const [Count, Sum] = [count.value, sums[at]?.value ?? 0];
    return { Name: family.name, Count, Sum, Mean: Count > 0 ? Sum / Count : 0, Labels: labelsOf(count) };
  });
}

/** Nomad's summary. Its counts cover ten seconds, and these run from the start of the process. */
export function summaryShape(families: readonly Family[], now: Date): Wire {
  const ofType = (type: string): Family[] => families.filter((family) => String(family.type) === type);
  const each = (type: string, fields: (value: number) => Wire): Wire[] =>
    ofType(type).flatMap(({ name, values }) =>
      values.map((sample) => ({ Name: name, ...fields(sample.value), Labels: labelsOf(sample) })),
    );
  return {
    Timestamp: `${now.toISOString().slice(0, 19).replace('T', ' ')} +0000 UTC`,
    Gauges: each('gauge', (Value) => ({ Value })),
    Points: [],
    Counters: each('counter', (Sum) => ({ Count: Math.round(Sum), Sum })),
    Samples: ofType('histogram').flatMap(sampled),
  };
}
