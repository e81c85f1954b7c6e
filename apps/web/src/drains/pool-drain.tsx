import type { ReactNode } from 'react';
import { put } from '../api/request';
import type { DrainOperation } from '../api/types';
import { drainAddress } from '../navigation/addresses';
import { goTo, setParams, useParam } from '../navigation/location';
import { Field } from '../widgets/controls';
import { DrainForm } from './drain-form';

const AT_A_TIME = [1, 2, 3, 5, 10, 25, 50];

export function PoolDrain({ pool }: { pool: string }): ReactNode {
  const given = Number(useParam('nodes'));
  const maxNodes = AT_A_TIME.includes(given) ? given : 1;
  const start = async (body: object): Promise<void> =>
    goTo(drainAddress((await put<DrainOperation>('drains', body)).ID));
  return (
    <DrainForm
      name={`pool ${pool}`}
      planRoute="drains/plan"
      selection={{ NodePool: pool, MaxNodes: maxNodes }}
      start={start}
    >
      <Field label="Nodes at a time">
        <select value={maxNodes} onChange={({ target }) => setParams({ nodes: target.value })}>
          {AT_A_TIME.map((count) => (
            <option key={count}>{count}</option>
          ))}
        </select>
      </Field>
    </DrainForm>
  );
}
