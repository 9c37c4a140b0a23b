import * as Arr from 'effect/Array';
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatDuration } from '../../../core/documents/duration.ts';
import {
  describeBefore,
  describeFinding,
  describeResult,
  safeguardsOf,
  withoutRepeats,
} from '../../../core/dossier/review.ts';
import type { Concern } from '../../../core/guards/verdict.ts';
import { oneLine, plural } from '../../../core/text.ts';
import type { RecordedWorkEvent } from '../../../core/work/events.ts';
import { checksOf } from '../../../core/work/evidence.ts';
import { evolve } from '../../../core/work/evolve.ts';
import { shownBranch } from '../../../core/work/gated.ts';
import { STATUS_TONES, type Tone } from '../../../core/work/narrate.ts';
import { describeProof } from '../../../core/work/proof.ts';
import type { ValidationResult } from '../../../core/work/records.ts';
import type { Work } from '../../../core/work/state.ts';
import { type GuardView, viewOf, type WorkView } from '../../../core/work/status.ts';
import type { WorkRecord } from '../model/api.ts';
import { type Action, actionsOn } from '../model/needs.ts';
import { Diff } from './diff.tsx';
import { Asked, Badge, Command, Figures, Issues, Prose, Table, TextButton } from './parts.tsx';
import { linkTo } from './source.ts';
import { Replay, Timeline } from './timeline.tsx';

const listOf = (actions: ReadonlyArray<Action>): VNode => (
  <dl>
    {actions.map(({ label, command }) => (
      <div key={command}>
        <dt>{label}</dt>
        <dd>
          <Command line={command} />
        </dd>
      </div>
    ))}
  </dl>
);

const Actions = ({ actions }: { readonly actions: ReadonlyArray<Action> }): VNode => (
  <div class="actions">
    {listOf(actions.slice(0, 1))}
    {actions.length > 1 && (
      <details>
        <summary>Other commands</summary>
        {listOf(actions.slice(1))}
      </details>
    )}
  </div>
);

/** A work at one moment. */
export interface Shown {
  readonly work: Work;
  readonly view: WorkView;
}

const colour = (state: 'red' | 'green' | null): VNode | string =>
  state ? <Badge tone={state === 'green' ? 'good' : 'bad'} word={state} /> : '–';

const outcome = (id: string, result: ValidationResult | null, text: string): VNode | string =>
  result ? (
    <>
      <span class={result.status === 'passed' ? 'good' : 'bad'}>{text}</span>{' '}
      <TextButton id={id} hash={result.log} label="Log" title={`${result.id}, ${text}`} />
    </>
  ) : (
    text
  );

const Evidence = ({ work, view }: Shown): VNode => (
  <>
    <h2>Requirements</h2>
    <Table
      label="requirements"
      rows={view.requirements}
      keyOf={({ id }) => id}
      columns={{
        Requirement: ({ id, text }) => (
          <>
            <strong>{id}</strong> <Prose text={text} />
          </>
        ),
        Checks: ({ checks }) => checks.join(', ') || 'none',
        Before: ({ before }) => colour(before),
        After: ({ after }) => colour(after),
        Review: ({ met }) =>
          met === null ? '–' : <Badge tone={met ? 'good' : 'bad'} word={met ? 'met' : 'not met'} />,
        Proof: ({ proof }) => (proof ? describeProof(proof) : '–'),
      }}
    />
    <h2>Checks</h2>
    <Table
      label="checks"
      rows={checksOf(work)}
      keyOf={({ validation }) => validation.id}
      columns={{
        Check: ({ validation }) => validation.id,
        Command: ({ validation }) => <code>{validation.command}</code>,
        Before: (check) => outcome(work.id, check.withNewTests ?? check.before, describeBefore(check)),
        After: ({ after }) => outcome(work.id, after, describeResult(after)),
      }}
    />
    {safeguardsOf(work).length > 0 && (
      <Table
        label="safeguards"
        rows={safeguardsOf(work)}
        keyOf={([name]) => name}
        columns={{ Safeguard: ([name]) => name, Outcome: ([, text]) => text }}
      />
    )}
  </>
);

const STANDINGS: Readonly<Record<Concern['standing'], Tone>> = {
  allowed: 'quiet',
  approvable: 'wary',
  undeclared: 'bad',
  forbidden: 'bad',
};

const LINE_TONES: Readonly<Record<string, Tone>> = { '+': 'good', '-': 'bad', '@': 'busy' };

/** An excerpt, which a diff renderer could not number. */
const Rewrite = ({ text }: { readonly text: string }): VNode => (
  <pre>
    {text.split(/(?<=\n)/).map((line, at) => (
      <span key={at} class={LINE_TONES[line.charAt(0)]}>
        {line}
      </span>
    ))}
  </pre>
);

const Concerns = ({ guard, concerns, omitted, approval }: GuardView): VNode => (
  <>
    <h2>Concerns of {guard}</h2>
    {withoutRepeats(concerns).map(({ standing, message, failure, rewrite, reason }, at) => (
      <article key={at} class="card">
        <p>
          <Badge tone={approval ? 'good' : STANDINGS[standing]} word={approval ? 'approved' : standing} />{' '}
          <Prose text={message} />
        </p>
        {failure && <pre>{failure}</pre>}
        {rewrite && <Rewrite text={rewrite} />}
        {reason && <blockquote>{reason}</blockquote>}
      </article>
    ))}
    {omitted > 0 && <p>And {plural(omitted, 'more concern')}.</p>}
  </>
);

const Points = ({ heading, lines }: Readonly<{ heading: string; lines: ReadonlyArray<string> }>): VNode | null =>
  lines.length ? (
    <>
      <h2>{heading}</h2>
      <ul>
        {lines.map((line, at) => (
          <li key={at}>
            <Prose text={line} />
          </li>
        ))}
      </ul>
    </>
  ) : null;

type Past = { readonly events: ReadonlyArray<RecordedWorkEvent> };

/** The fold forgets a finding once a later review has let it go. */
const settledFindings = ({ findings }: Work, events: Past['events']): ReadonlyArray<string> =>
  events
    .flatMap(({ type, data }) => (type === 'review_recorded' ? data.blockers : []))
    .filter(({ message }) => !findings.some((open) => open.message === message))
    .map(({ requirement, message }) => (requirement ? `${requirement}: ${message}` : message));

/** What the guards, the reviewer and the agent have said. */
const Judgement = ({ work, events, view: { guards, review, summary, not_proven } }: Shown & Past): VNode => (
  <>
    {guards.map((guard) => guard.concerns.length > 0 && <Concerns key={guard.guard} {...guard} />)}
    <h2>Review {review && <Badge tone={review.result === 'PASS' ? 'good' : 'bad'} word={review.result} />}</h2>
    {review ? <blockquote>{review.summary}</blockquote> : <p class="quiet">None for this tree.</p>}
    {review?.imported && <p class="quiet">It was imported, and not asked for by Assay.</p>}
    <Points heading="Findings" lines={work.findings.map(describeFinding)} />
    <Points heading="Earlier findings" lines={settledFindings(work, events)} />
    <Points heading="Not proven" lines={not_proven} />
    {summary && (
      <>
        <h2>The agent says</h2>
        <blockquote>{summary}</blockquote>
      </>
    )}
  </>
);

const count = (value: number): string => value.toLocaleString('en-US');

const costOf = ({ iterations, tokens, usage, time_ms }: WorkView): ReadonlyArray<ReadonlyArray<string>> => [
  ['Passes', `${iterations}`],
  ['Time', formatDuration(time_ms)],
  [
    'Tokens',
    count(tokens),
    `${count(usage.input_tokens)} in (${count(usage.cached_input_tokens)} cached), ${count(usage.output_tokens)} out`,
  ],
];

type Props = { readonly id: string; readonly isReport?: boolean };

function WorkDetails({ id, isReport, record }: Props & { readonly record: WorkRecord }): VNode | null {
  const { events, status, obstacles } = record;
  /** The state after event `seq` is at `seq`. */
  const states = useMemo(() => Arr.scan(events, null, evolve), [events]);
  // `null` follows the ledger as it grows.
  const [past, setPast] = useState<number | null>(null);
  const goTo = (wanted: number): void => setPast(wanted < events.length ? wanted : null);
  const seq = past ?? events.length;
  const [work, latest] = [states[seq], states.at(-1)];
  if (!work || !latest) return null;
  const present = { ...viewOf(latest), status, obstacles };
  const view = past === null ? present : viewOf(work);
  const { campaign } = present;
  const inTheWay = view.status === 'created' || view.status === 'running' ? [] : view.obstacles;

  // What lies above the slider is of the present, so that the slider stays under the pointer.
  return (
    <>
      <h1>
        {oneLine(present.title)} <Badge tone={STATUS_TONES[status]} word={status} />
      </h1>
      <p class="quiet">
        <code>{id}</code>, on <code>{shownBranch(present.branch, present.gated)}</code>, to land on{' '}
        <code>{present.base_branch}</code>{' '}
        {campaign && !isReport && <a href={linkTo('campaign', campaign.name)}>Campaign {campaign.name}</a>}{' '}
        <TextButton id={id} hash={latest.spec.texts.brief} label="Brief" title="The brief" />
      </p>
      {!isReport && <Actions actions={actionsOn(present)} />}
      <Replay events={events} seq={seq} status={view.status} goTo={goTo} />
      <div class="columns">
        <div>
          <Figures rows={costOf(view)} />
          {inTheWay.length > 0 && <h2>Before it can merge</h2>}
          <Issues issues={inTheWay} tone="wary" />
          <Evidence work={work} view={view} />
          <Judgement work={work} view={view} events={events.slice(0, seq)} />
        </div>
        <Timeline id={id} events={events} seq={seq} goTo={goTo} />
      </div>
      <Diff view={view} />
    </>
  );
}

export const WorkPage = (props: Props): VNode => (
  <Asked topic="work" query={{ id: props.id }}>
    {(record) => <WorkDetails {...props} record={record} />}
  </Asked>
);
