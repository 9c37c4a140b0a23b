import type { ComponentChildren, VNode } from 'preact';
import { useContext, useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Issue } from '../../../core/issue.ts';
import { oneLine } from '../../../core/text.ts';
import type { Tone } from '../../../core/work/narrate.ts';
import { type ApiAnswer, type ApiQuery, type ApiTopic, pathOf } from '../model/api.ts';
import type { Need } from '../model/needs.ts';
import { linkTo, Source, useReply } from './source.ts';

export const Badge = ({ tone, word }: { readonly tone: Tone; readonly word: string }): VNode => (
  <span class={`badge ${tone}`}>{word.replaceAll('_', ' ')}</span>
);

/** Code spans are all the Markdown that is heeded. */
export const Prose = ({ text }: { readonly text: string }): VNode => (
  <>{text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>
);

const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const Time = ({ at }: { readonly at: string }): VNode => (
  <time dateTime={at} title={at}>
    {DATE_AND_TIME.format(new Date(at))}
  </time>
);

export const Issues = ({ issues, tone }: { readonly issues: ReadonlyArray<Issue>; readonly tone: Tone }): VNode => (
  <>
    {issues.map(({ code, message, hint }) => (
      <div key={message} class={`notice ${tone}`}>
        <p>
          <span class="quiet">{code}</span> <Prose text={message} />
        </p>
        {hint && (
          <p class="quiet">
            <Prose text={hint} />
          </p>
        )}
      </div>
    ))}
  </>
);

const COPIED_MS = 1500;

/** The page acts on nothing. It hands over the command that does. */
export function Command({ line }: { readonly line: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), COPIED_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);
  const copy = (): Promise<void> => navigator.clipboard.writeText(line).then(() => setCopied(true));
  return (
    <span class="command">
      <code>{line.split(/( )/).map((word, at) => (at % 2 ? word : <span key={at}>{word}</span>))}</code>
      <button type="button" aria-label={`${isCopied ? 'Copied' : 'Copy'} ${line}`} onClick={copy}>
        {isCopied ? 'Copied' : 'Copy'}
      </button>
    </span>
  );
}

/** Each row is a name, a value and, if it needs one, what the value rests on. */
export const Figures = ({ rows }: { readonly rows: ReadonlyArray<ReadonlyArray<string>> }): VNode => (
  <dl class="figures">
    {rows.map(([name, value, basis]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>
          <strong>{value}</strong> <span class="quiet">{basis}</span>
        </dd>
      </div>
    ))}
  </dl>
);

/** The system's choice holds until this is pressed. */
export function ThemeSwitch(): VNode {
  const [chosen, choose] = useState<'light' | 'dark' | null>(null);
  const isDark = chosen ? chosen === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  useEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? '';
  }, [chosen]);
  return (
    <button type="button" aria-pressed={isDark} onClick={() => choose(isDark ? 'light' : 'dark')}>
      Dark
    </button>
  );
}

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

interface AskedProps<T extends ApiTopic> {
  readonly topic: T;
  readonly query: ApiQuery<T>;
  readonly children: (answer: ApiAnswer<T>) => ComponentChildren;
}

/** Shows an answer once it is there, with its warnings, or else why there is none. */
export function Asked<T extends ApiTopic>({ topic, query, children }: AskedProps<T>): VNode {
  const outcome = useReply(topic, query);
  // A beat that brings nothing new draws nothing.
  return useMemo(() => {
    if (!outcome) return <p class="quiet loading">Loading…</p>;
    if (!outcome.ok) return <Issues issues={outcome.issues} tone="bad" />;
    return (
      <>
        <Issues issues={outcome.warnings ?? []} tone="wary" />
        {children(outcome)}
      </>
    );
  }, [outcome, children]);
}

interface StoredText {
  readonly id: string;
  readonly hash: string;
  readonly title: string;
}

function TextDialog({ id, hash, title, onClose }: StoredText & { readonly onClose: () => void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      <Asked topic="text" query={{ id, hash }}>
        {({ text }) => <pre>{text || 'It is empty.'}</pre>}
      </Asked>
    </dialog>
  );
}

/** Opens a log, a prompt or a document. A report that does not hold it shows no button. */
export function TextButton({ label, ...text }: StoredText & { readonly label: string }): VNode | null {
  const [isOpen, setOpen] = useState(false);
  const { offers } = useContext(Source);
  if (!offers(pathOf('text', { id: text.id, hash: text.hash }))) return null;
  return (
    <>
      <button type="button" aria-label={`${label}: ${text.title}`} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && <TextDialog {...text} onClose={() => setOpen(false)} />}
    </>
  );
}

const FIRST_SHOWN = 4;

const GROUPS: ReadonlyArray<readonly [Need['kind'], string, Tone]> = [
  ['ready', 'Ready to merge', 'good'],
  ['approval', 'Awaiting approval', 'wary'],
  ['blocked', 'Blocked or stopped', 'bad'],
];

type NeedsProps = { readonly needs: ReadonlyArray<Need> };

function Group({ needs, heading, tone }: NeedsProps & { readonly heading: string; readonly tone: Tone }): VNode | null {
  const [shown, more] = useFirst(needs, FIRST_SHOWN);
  if (!needs.length) return null;
  return (
    <section aria-label={heading}>
      <h3>
        {heading} <span class={`badge ${tone}`}>{needs.length}</span>
      </h3>
      {shown.map(({ about, id, title, reason, command }) => (
        <article key={`${id} ${command}`} class={`card ${tone}-edge`}>
          <a href={linkTo(about, id)}>{about === 'campaign' ? `campaign ${id}` : id}</a>
          <p>{oneLine(title)}</p>
          {reason && (
            <p class="quiet">
              <Prose text={oneLine(reason, 300)} />
            </p>
          )}
          <Command line={command} />
        </article>
      ))}
      {more}
    </section>
  );
}

export const Needs = ({ needs }: NeedsProps): VNode => (
  <div class="needs">
    {GROUPS.map(([kind, heading, tone]) => (
      <Group key={kind} heading={heading} tone={tone} needs={needs.filter((need) => need.kind === kind)} />
    ))}
  </div>
);
