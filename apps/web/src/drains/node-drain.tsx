import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { path, put } from '../api/request';
import type { Node, Progress } from '../api/types';
import { AvailabilityCard } from '../history/availability';
import { setParams, useParam } from '../navigation/location';
import { Action } from '../widgets/dialog';
import { duration, msOf } from '../widgets/format';
import { Notice } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Time } from '../widgets/time';
import { DrainForm } from './drain-form';
import { RemainingCard } from './preview';

/** A reason may change with time alone, or with a copy on another node. */
export const PROGRESS_MS = 1000;

type LastDrain = NonNullable<Node['LastDrain']>;

const reasonOf = ({ Meta }: LastDrain): string => (Meta.message ? `: ${Meta.message}` : '');

function Underway({ node, drain }: { node: Node; drain: LastDrain }): ReactNode {
  const route = path`node/${node.ID}/drain`;
  const progress = useRead<Progress>(route, { everyMs: PROGRESS_MS });
  const deadline = node.DrainStrategy?.ForceDeadline;
  const cancel = (
    <Action
      label="Cancel drain"
      question={`Cancel the drain of ${node.Name}?`}
      act={() => put(route, { MarkEligible: true })}
    >
      Copies that have not been stopped stay, and the node takes new work again.
    </Action>
  );
  return (
    <>
      <Notice tone="warn" title={`Draining${reasonOf(drain)}`} action={cancel}>
        <p>
          Began <Time at={drain.StartedAt} />.{' '}
          {deadline ? (
            <>
              Whatever is left is stopped <Time at={deadline} />.
            </>
          ) : (
            'It has no deadline.'
          )}
        </p>
      </Notice>
      <AvailabilityCard of={{ node: node.ID }} what="drain" />
      <Loaded from={progress}>{({ Remaining }) => <RemainingCard remaining={Remaining} />}</Loaded>
    </>
  );
}

function Ended({ node, drain }: { node: Node; drain: LastDrain }): ReactNode {
  const isComplete = drain.Status === 'complete';
  return (
    <>
      <Notice
        tone={isComplete ? 'good' : 'idle'}
        title={`${isComplete ? 'Drain complete' : 'Drain cancelled'}${reasonOf(drain)}`}
        action={<button onClick={() => setParams({ preview: 1 })}>Preview another drain</button>}
      >
        <p>
          It ended <Time at={drain.UpdatedAt} />, after {duration(msOf(drain.UpdatedAt) - msOf(drain.StartedAt))}.
          {node.SchedulingEligibility !== 'eligible' && ' The node takes no work until it is marked eligible.'}
        </p>
      </Notice>
      <AvailabilityCard of={{ node: node.ID }} what="drain" />
    </>
  );
}

/** Before a drain its preview, during one its progress, and afterwards its record. */
export function NodeDrain({ node }: { node: Node }): ReactNode {
  const wantsPreview = useParam('preview') !== '';
  const drain = node.LastDrain;
  if (drain && node.Drain) return <Underway key={drain.StartedAt} node={node} drain={drain} />;
  if (drain && !wantsPreview) return <Ended key={drain.StartedAt} node={node} drain={drain} />;
  const start = async (body: object): Promise<void> => {
    await put(path`node/${node.ID}/drain`, body);
    setParams({ preview: '' });
  };
  return <DrainForm name={node.Name} planRoute={path`node/${node.ID}/drain/plan`} start={start} />;
}
