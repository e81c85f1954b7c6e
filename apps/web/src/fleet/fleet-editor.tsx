import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { put } from '../api/request';
import type { FleetPlan } from '../api/types';
import { goTo } from '../navigation/location';
import { Action } from '../widgets/dialog';
import { useDraft } from '../widgets/draft';
import { counted, sum } from '../widgets/format';
import { Card, Empty, Notice } from '../widgets/layout';
import { Failure } from '../widgets/loaded';
import { SourceEditor } from '../widgets/source-editor';
import { Table } from '../widgets/table';

const STARTER = {
  NodePools: [{ Name: 'blue', Replicas: 2, Provider: 'process', Resources: { CPU: 2000, MemoryMB: 2048 } }],
};

function Objections({ plan }: { plan: FleetPlan }): ReactNode {
  if (plan.Safe) return <Notice tone="good" title="Safe: every running job keeps a place" />;
  return (
    <Notice tone="bad" title="Not safe">
      {plan.Objections.map((objection) => (
        <p key={objection}>{objection}</p>
      ))}
    </Notice>
  );
}

function PlanReport({ plan, text, onApplied }: { plan: FleetPlan; text: string; onApplied: () => void }): ReactNode {
  const total = (of: 'Add' | 'Replace' | 'Remove'): number => sum(plan.Pools, (pool) => pool[of]);
  const apply = (
    <Action
      label={plan.Safe ? 'Apply' : 'Apply anyway'}
      kind={plan.Safe ? 'primary' : 'danger'}
      question="Replace the fleet's spec?"
      act={() => put('fleet', text, { force: !plan.Safe }).then(onApplied)}
    >
      <Objections plan={plan} />
      It adds {counted(total('Add'), 'machine')}, replaces {total('Replace')} and removes {total('Remove')}.
    </Action>
  );
  return (
    <>
      <Objections plan={plan} />
      <Card title="The plan" aside={apply}>
        <Table
          rows={plan.Pools.filter(({ Keep, Add, Replace, Remove }) => Keep + Add + Replace + Remove > 0)}
          empty={<Empty title="No machines" />}
          keyOf={({ Name }) => Name}
          columns={{
            Pool: ({ Name }) => Name,
            Keep: ({ Keep }) => Keep,
            Add: ({ Add }) => Add,
            Replace: ({ Replace }) => Replace,
            Remove: ({ Remove }) => Remove,
          }}
        />
      </Card>
    </>
  );
}

export function FleetEditor({ spec }: { spec: object | null }): ReactNode {
  const [draft, setDraft] = useDraft<string>('fleet');
  const applied = JSON.stringify(spec ?? STARTER, null, 2);
  const text = draft ?? applied;
  const planning = useMutation({ mutationFn: (planned: string) => put<FleetPlan>('fleet/plan', planned) });
  const plan = (): void => planning.mutate(text);
  const edit = (next: string | null): void => {
    planning.reset();
    setDraft(next);
  };
  const onApplied = (): void => {
    setDraft(null);
    goTo('/ui/fleet');
  };
  const buttons = (
    <>
      {draft !== null && <button onClick={() => edit(null)}>Discard changes</button>}
      <button className={planning.data ? undefined : 'primary'} disabled={planning.isPending} onClick={plan}>
        Plan
      </button>
    </>
  );
  return (
    <div className="halves">
      <Card title={spec ? 'The spec (JSON)' : 'An example to start from (JSON)'} aside={buttons}>
        <SourceEditor label="Fleet spec" text={text} isUnsaved={text !== applied} onChange={edit} onSubmit={plan} />
      </Card>
      <div className="stack">
        <Failure error={planning.error} />
        {planning.isSuccess && <PlanReport plan={planning.data} text={planning.variables} onApplied={onApplied} />}
        {!planning.data && !planning.error && (
          <Card>
            <Empty title="Plan before you apply">
              A plan shows which machines would come and go, and changes nothing.
            </Empty>
          </Card>
        )}
      </div>
    </div>
  );
}
