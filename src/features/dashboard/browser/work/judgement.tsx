import type { VNode } from 'preact';
import { withoutRepeats } from '../../../../core/dossier/concerns.ts';
import { describeFinding } from '../../../../core/dossier/review.ts';
import type { Concern } from '../../../../core/guards/verdict.ts';
import { plural } from '../../../../core/text.ts';
import type { RecordedWorkEvent } from '../../../../core/work/events.ts';
import type { Work } from '../../../../core/work/state.ts';
import type { Tone } from '../../../../core/work/tone.ts';
import type { GuardView } from '../../../../core/work/view.ts';
import { Badge, Prose } from '../parts/words.tsx';
import type { Shown } from './evidence.tsx';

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

const Points = ({
  heading,
  lines,
}: {
  readonly heading: string;
  readonly lines: ReadonlyArray<string>;
}): VNode | null =>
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
export const Judgement = ({ work, events, view: { guards, review, summary, not_proven } }: Shown & Past): VNode => (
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
