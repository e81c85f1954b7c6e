import type { Allocation } from '../allocation/model.js';
import { resolveTarget } from '../constraint/index.js';
import type { Constraint, GroupSpec, JobSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { groupConstraints } from './feasibility.js';
import { Tally } from './tally.js';

interface Rule {
  readonly name: string;
  /** Null for `distinct_hosts`. */
  readonly property: string | null;
  readonly limit: number;
  /** A job's rule counts the copies of all its groups. */
  readonly wholeJob: boolean;
  readonly copies: Tally;
}

function rulesOf(constraints: readonly Constraint[], wholeJob: boolean): Rule[] {
  return constraints.flatMap(({ Operand, LTarget, RTarget }): Rule[] => {
    const rule = { wholeJob, copies: new Tally() };
    if (Operand === 'distinct_hosts') return [{ ...rule, name: Operand, property: null, limit: 1 }];
    if (Operand !== 'distinct_property') return [];
    return [{ ...rule, name: `${Operand}: ${LTarget}`, property: LTarget, limit: Number(RTarget || 1) }];
  });
}

function valueOn({ property }: Rule, node: Node): string | undefined {
  return property === null ? node.id : resolveTarget(property, node);
}

/** The `distinct_hosts` and `distinct_property` constraints of one group, against the copies added so far. */
export class DistinctRules {
  private readonly rules: Rule[];

  constructor(
    job: JobSpec,
    private readonly group: GroupSpec,
  ) {
    this.rules = [...rulesOf(job.Constraints, true), ...rulesOf(groupConstraints(group), false)];
  }

  get isEmpty(): boolean {
    return this.rules.length === 0;
  }

  /** `only` limits the change to the rules on hosts, or to those on properties. */
  add(copy: Pick<Allocation, 'group'>, node: Node, step: 1 | -1, only?: 'hosts' | 'properties'): void {
    for (const rule of this.rules) {
      if (only && only !== (rule.property === null ? 'hosts' : 'properties')) continue;
      const value = valueOn(rule, node);
      if (value !== undefined && (rule.wholeJob || copy.group === this.group.Name)) rule.copies.add(value, step);
    }
  }

  /** The rule that one more copy on this node would break. */
  brokenBy(node: Node): string | null {
    for (const rule of this.rules) {
      const value = valueOn(rule, node);
      if (value === undefined || rule.copies.of(value) >= rule.limit) return rule.name;
    }
    return null;
  }
}
