import { useState, type ReactNode } from 'react';
import { setParams, useParam } from '../navigation/location';
import { Checkbox, Field } from '../widgets/controls';
import { Action } from '../widgets/dialog';
import { Card, Notice } from '../widgets/layout';
import { PreviewReport, usePreview, Verdict } from './preview';

const MINUTE_NS = 60e9;
const DEADLINES: ReadonlyMap<string, { label: string; ns: number }> = new Map([
  ['10m', { label: '10 minutes', ns: 10 * MINUTE_NS }],
  ['', { label: '1 hour', ns: 60 * MINUTE_NS }],
  ['4h', { label: '4 hours', ns: 240 * MINUTE_NS }],
  ['24h', { label: '24 hours', ns: 1440 * MINUTE_NS }],
  ['none', { label: 'None', ns: 0 }],
  ['force', { label: 'Now (force)', ns: -1 }],
]);

interface DrainFormProps {
  /** What is drained, for people to read. */
  name: string;
  planRoute: string;
  /** What the plan and the drain take besides a `DrainSpec`. */
  selection?: object;
  start: (body: object) => Promise<unknown>;
  /** Further fields. */
  children?: ReactNode;
}

/** The terms of a drain, with their preview. They are in the address, so a link shows a colleague the same. */
export function DrainForm({ name, planRoute, selection, start, children }: DrainFormProps): ReactNode {
  const [deadline, keepsSystem] = [useParam('deadline'), useParam('system') === 'stay'];
  const [message, setMessage] = useState('');
  const { ns = 60 * MINUTE_NS, label = '1 hour' } = DEADLINES.get(deadline) ?? {};
  const body = { ...selection, DrainSpec: { Deadline: ns, IgnoreSystemJobs: keepsSystem } };
  const preview = usePreview(planRoute, body);
  const isSafe = preview.data?.Safe === true && ns >= 0;
  return (
    <>
      <Card title={`Drain ${name}`}>
        <div className="form">
          <Field label="Deadline">
            <select value={deadline} onChange={({ target }) => setParams({ deadline: target.value })}>
              {[...DEADLINES].map(([value, each]) => (
                <option key={value} value={value}>
                  {each.label}
                </option>
              ))}
            </select>
          </Field>
          {children}
          <Field label="Reason, for the timeline">
            <input value={message} placeholder="Kernel upgrade" onChange={({ target }) => setMessage(target.value)} />
          </Field>
          <Checkbox checked={keepsSystem} onChange={(stay) => setParams({ system: stay ? 'stay' : '' })}>
            Leave system jobs
          </Checkbox>
          <Action
            label={isSafe || !preview.data ? 'Start drain' : 'Drain anyway'}
            kind={isSafe || !preview.data ? 'primary' : 'danger'}
            question={`Drain ${name}?`}
            unless={!preview.data && 'There is no preview yet'}
            onAsk={() => void preview.refetch()}
            isChecking={preview.isFetching}
            act={() => start({ ...body, Meta: message ? { message } : {} })}
          >
            {preview.data && <Verdict preview={preview.data} />}
            {ns < 0 && <Notice tone="bad" title="Everything is stopped at once, whatever the budget says" />}
            {ns > 0 && <p>Whatever is left after {label} is stopped.</p>}
            {ns === 0 && <p>With no deadline, it waits for as long as a copy cannot be replaced.</p>}
          </Action>
        </div>
      </Card>
      <PreviewReport from={preview} />
    </>
  );
}
