// Turns results, each { target, run, workload, figures or error }, into a Markdown table.
import { groupBy, percentile } from './util.mjs';

const BASELINE = 'nomad';
const ARROWS = { lower: ' ↓', higher: ' ↑' };

const format = (value) =>
  value >= 100 ? Math.round(value).toLocaleString('en-US') : String(Number(value.toPrecision(3)));
const median = (values) => percentile(values, 0.5);
const row = (cells) => `| ${cells.join(' | ')} |`;

function summary(values, runs) {
  if (values.length === 0) return '–';
  const range = values.length > 1 ? ` (${format(Math.min(...values))}–${format(Math.max(...values))})` : '';
  return format(median(values)) + range + (values.length < runs ? `, ${values.length} of ${runs} runs` : '');
}

function ratio(values, baseline) {
  return values.length > 0 && median(baseline) > 0 ? `${format(median(values) / median(baseline))}×` : '–';
}

export function report(results, targets, runs) {
  const rivals = targets.includes(BASELINE) ? targets.filter((target) => target !== BASELINE) : [];
  const header = ['workload', 'figure', ...targets, ...rivals.map((target) => `${target} ÷ ${BASELINE}`)];
  const lines = [row(header), row(header.map(() => '---'))];
  const figures = results.flatMap(({ target, workload, figures = [] }) =>
    figures.map((figure) => ({ target, workload, ...figure })),
  );
  for (const group of groupBy(figures, ({ workload, name }) => `${workload} ${name}`).values()) {
    const { workload, name, unit, better } = group[0];
    const valuesOf = (target) => group.filter((f) => f.target === target && f.value !== undefined).map((f) => f.value);
    lines.push(
      row([
        workload,
        name + (unit ? ` (${unit})` : '') + (ARROWS[better] ?? ''),
        ...targets.map((target) => summary(valuesOf(target), runs)),
        ...rivals.map((target) => (better ? ratio(valuesOf(target), valuesOf(BASELINE)) : '')),
      ]),
    );
  }
  lines.push('', 'Median (min–max). ↓ lower is better, ↑ higher is better; rows without an arrow describe the run.');
  for (const { target, run, workload, error } of results) {
    if (error) lines.push('', `**FAILED** ${target}, ${workload}, run ${run}: ${error.split('\n')[0]}`);
  }
  return lines.join('\n');
}
