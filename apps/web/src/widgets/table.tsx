import { useState, type ReactNode } from 'react';
import type { Listing } from '../api/reads';
import { number } from './format';
import { Loaded } from './loaded';

const STEP_ROWS = 50;

/** By heading. A column that is `false` is left out. */
export type Columns<Row> = Readonly<Record<string, ((row: Row) => ReactNode) | false>>;

interface TableProps<Row> {
  rows: readonly Row[];
  columns: Columns<Row>;
  keyOf: (row: Row, at: number) => string | number;
  empty?: ReactNode;
}

function Rows<Row>({ rows, columns, keyOf, empty }: TableProps<Row>): ReactNode {
  if (rows.length === 0) return empty;
  const shown = Object.entries(columns).flatMap(([heading, cell]) => (cell ? { heading, cell } : []));
  return (
    <div className="scrolls">
      <table>
        <thead>
          <tr>
            {shown.map(({ heading }) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={keyOf(row, at)} data-row>
              {shown.map(({ heading, cell }) => (
                <td key={heading}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Draws some of its rows, and more on request, so that a long list costs no more than a short one. */
export function Table<Row>({ rows, ...rest }: TableProps<Row>): ReactNode {
  const [limit, setLimit] = useState(STEP_ROWS);
  return (
    <>
      <Rows rows={rows.slice(0, limit)} {...rest} />
      {rows.length > limit && (
        <footer className="more">
          {number(limit)} of {number(rows.length)}
          <button onClick={() => setLimit(limit * 2)}>Show more</button>
        </footer>
      )}
    </>
  );
}

export function More({ of: { data, hasMore, loadMore } }: { of: Listing<unknown> }): ReactNode {
  if (!hasMore) return null;
  return (
    <footer className="more">
      The newest {number(data?.length ?? 0)}
      {loadMore ? <button onClick={loadMore}>Show more</button> : ', which is as many as a page shows'}
    </footer>
  );
}

/** For a list that the API pages. */
export function PagedTable<Row>({ from, ...rest }: { from: Listing<Row> } & Omit<TableProps<Row>, 'rows'>): ReactNode {
  return (
    <Loaded from={from}>
      {(rows) => (
        <>
          <Rows rows={rows} {...rest} />
          <More of={from} />
        </>
      )}
    </Loaded>
  );
}
