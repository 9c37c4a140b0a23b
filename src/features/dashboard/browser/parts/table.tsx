import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';

const PAGE_ROWS = 100;

interface TableProps<Row> {
  readonly label: string;
  readonly rows: ReadonlyArray<Row>;
  readonly keyOf: (row: Row) => string;
  /** By heading. */
  readonly columns: Readonly<Record<string, (row: Row) => ComponentChildren>>;
}

export const Table = <Row,>({ label, rows, keyOf, columns }: TableProps<Row>): VNode => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: on a narrow screen it scrolls, which the keyboard must reach
  <div class="table" tabIndex={0}>
    <table aria-label={label}>
      <thead>
        <tr>
          {Object.keys(columns).map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {Object.entries(columns).map(([heading, cell]) => (
              <td key={heading}>{cell(row)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

/** The first of the items, and a button for more if there are more. */
export function useFirst<Item>(items: ReadonlyArray<Item>, step: number): readonly [ReadonlyArray<Item>, VNode | null] {
  const [count, setCount] = useState(step);
  const left = items.length - count;
  const more = (
    <button type="button" class="more" onClick={() => setCount(count * 3)}>
      Show more ({left.toLocaleString('en-US')} left)
    </button>
  );
  return [items.slice(0, count), left > 0 ? more : null];
}

const folded = (text: string): string => text.normalize('NFKC').toLowerCase().replaceAll('_', ' ');

/** A long table, which a person narrows by typing words from `wordsOf`. */
export function Listing<Row>(props: TableProps<Row> & { readonly wordsOf: (row: Row) => string }): VNode {
  const { label, rows, wordsOf } = props;
  const [typed, setTyped] = useState('');
  const matches = useMemo(() => {
    const words = folded(typed).split(/\s+/);
    return rows.filter((row) => words.every((word) => folded(wordsOf(row)).includes(word)));
  }, [rows, typed]);
  const [shown, more] = useFirst(matches, PAGE_ROWS);
  return (
    <>
      <p class="filter">
        <input
          type="search"
          aria-label={`Filter ${label}`}
          placeholder="Filter"
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <span role="status" class="quiet">
          {typed && `${matches.length.toLocaleString('en-US')} of ${rows.length.toLocaleString('en-US')}`}
        </span>
      </p>
      <Table {...props} rows={shown} />
      {more}
    </>
  );
}
