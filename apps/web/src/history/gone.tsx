import type { ReactNode } from 'react';
import { statusOf } from '../api/request';
import { Link } from '../navigation/links';
import { Card, Empty } from '../widgets/layout';
import { Loaded, type Loadable } from '../widgets/loaded';

interface UnlessGoneProps<Value> {
  from: Loadable<Value>;
  what: string;
  address: string;
  children: (value: Value) => ReactNode;
}

/** An object's history outlives it, so a link to one that is gone still leads somewhere. */
export function UnlessGone<Value>({ from, what, address, children }: UnlessGoneProps<Value>): ReactNode {
  if (statusOf(from.error) !== 404) return <Loaded from={from}>{children}</Loaded>;
  return (
    <Card>
      <Empty title={`There is no such ${what} in this region`}>
        If there was one, <Link to={`${address}/timeline`}>its timeline</Link> says what became of it.
      </Empty>
    </Card>
  );
}

/** The last answer, unless the object has gone since. */
export function present<Value>({ data, error }: Loadable<Value>): Value | undefined {
  return statusOf(error) === 404 ? undefined : data;
}
