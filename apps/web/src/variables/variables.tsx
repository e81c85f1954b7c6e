import { useState, type ReactNode } from 'react';
import { useRead } from '../api/reads';
import { path } from '../api/request';
import type { Variable } from '../api/types';
import { parseNamespaced, variableAddress } from '../navigation/addresses';
import { Link } from '../navigation/links';
import { useParam } from '../navigation/location';
import { FilterBox } from '../widgets/controls';
import { matches } from '../widgets/format';
import { Card, Empty, Facts, Page, Pairs } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Table } from '../widgets/table';
import { Time } from '../widgets/time';

/** Variables are never in the event stream. */
const POLL_MS = 5000;
const MASK = '••••••••';

export function VariablesPage({ prefix }: { prefix: string }): ReactNode {
  const filter = useParam('q');
  const variables = useRead<Variable[]>('vars', { params: { namespace: '*', prefix }, everyMs: POLL_MS });
  return (
    <Page title="Variables" actions={<FilterBox label="Filter by path or namespace" />}>
      <Card>
        <Loaded from={variables}>
          {(all) => (
            <Table
              rows={all.filter(({ Path, Namespace }) => matches(filter, [Path, Namespace]))}
              keyOf={({ Namespace, Path }) => `${Namespace} ${Path}`}
              empty={
                <Empty title={filter || prefix ? 'No variable matches' : 'No variables'}>
                  Store one with <code>drover var put PATH KEY=VALUE</code>.
                </Empty>
              }
              columns={{
                Path: ({ Path, Namespace }) => <Link to={variableAddress(Path, Namespace)}>{Path}</Link>,
                Namespace: ({ Namespace }) => Namespace,
                Changed: ({ ModifyTime }) => <Time at={ModifyTime} />,
              }}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

/** Its values are secrets, and stay off the screen until they are asked for. */
export function VariablePage({ rest }: { rest: string }): ReactNode {
  const { name, namespace = 'default' } = parseNamespaced(rest, []);
  const [isShown, setShown] = useState(false);
  const variable = useRead<Variable>(path`var/${name}`, { params: { namespace }, everyMs: POLL_MS });
  const toggle = <button onClick={() => setShown(!isShown)}>{isShown ? 'Hide values' : 'Show values'}</button>;
  return (
    <Page title={name} parent={['Variables', '/ui/variables']} actions={variable.data && toggle}>
      <Loaded from={variable}>
        {({ Namespace, ModifyTime, Items = {} }) => (
          <Card>
            <Facts facts={{ Namespace, Changed: <Time at={ModifyTime} /> }} />
            <Pairs pairs={isShown ? Items : Object.fromEntries(Object.keys(Items).map((key) => [key, MASK]))} />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}
