import { compileTemplate, renderTemplate, type Finding, type Rendering } from '../index.js';

/** `findings` is by the need's key, such as `variable a/b`. */
export function rendering(
  text: string,
  findings: Record<string, Finding> = {},
  { failsOnMissingKey = false, processorMs = () => 0 } = {},
): Rendering {
  const compiled = compileTemplate(text, { left: '{{', right: '}}' });
  if ('problems' in compiled) return { status: 'failed', problem: compiled.problems.join('; '), needs: [] };
  const world = {
    namespace: 'default',
    nowMs: Date.UTC(2031, 2, 4, 15, 6, 7, 120),
    variables: new Map([['NAME', 'web']]),
    findings: new Map(Object.entries(findings)),
    hash: (algorithm: string, given: string) => `${algorithm}(${given})`,
    processorMs,
    randomBelow: () => 0,
    newId: () => 'id',
  };
  return renderTemplate(compiled.template, world, failsOnMissingKey);
}

/** The output, or else the problem, after `!`. */
export function render(...given: Parameters<typeof rendering>): string {
  const result = rendering(...given);
  return result.status === 'rendered'
    ? result.output
    : `!${result.status === 'failed' ? result.problem : result.status}`;
}
