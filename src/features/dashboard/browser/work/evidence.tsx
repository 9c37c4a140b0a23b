import type { VNode } from 'preact';
import { describeBefore, describeResult, safeguardsOf } from '../../../../core/dossier/review.ts';
import { checksOf } from '../../../../core/work/evidence.ts';
import type { ValidationResult } from '../../../../core/work/records.ts';
import type { Work } from '../../../../core/work/state.ts';
import type { WorkView } from '../../../../core/work/view.ts';
import { Table } from '../parts/table.tsx';
import { Badge, Prose } from '../parts/words.tsx';
import { TextButton } from './stored-text.tsx';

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

export const Evidence = ({ work, view }: Shown): VNode => (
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
