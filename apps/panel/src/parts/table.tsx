import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { say } from '../language/language';
import { Empty, Loaded } from './states';

/** `wide` takes the room that the others leave. */
export type Column<Row> = [heading: string, cell: (row: Row) => ReactNode, kind?: 'wide' | 'number'];

interface TableProps<Row> {
  readonly columns: Column<Row>[];
  readonly keyOf: (row: Row) => string;
  readonly empty: ReactNode;
}

/** Long values wrap. Where the table has little room, as on a phone, each row becomes a card, whose cells show their headings. */
export function Table<Row>({
  rows,
  columns,
  keyOf,
  empty,
}: TableProps<Row> & { rows: readonly Row[] }): ReactNode {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map(([heading, , kind]) => (
              <th key={heading} scope="col" className={kind}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(([heading, cell, kind]) => (
                <td key={heading} data-heading={heading} className={kind}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function More({ list }: { list: UseInfiniteQueryResult<unknown> }): ReactNode {
  if (!list.hasNextPage) return null;
  return (
    <button className="more" disabled={list.isFetchingNextPage} onClick={() => void list.fetchNextPage()}>
      {say('Show more', 'Mostrar más')}
    </button>
  );
}

export function ListTable<Row>({
  list,
  ...table
}: TableProps<Row> & { list: UseInfiniteQueryResult<Row[]> }): ReactNode {
  return (
    <>
      <Loaded query={list}>{(rows) => <Table rows={rows} {...table} />}</Loaded>
      <More list={list} />
    </>
  );
}
