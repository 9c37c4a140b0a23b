import type { VNode } from 'preact';
import { oneLine, plural } from '../../../core/text.ts';
import type { Tone } from '../../../core/work/narrate.ts';
import type { TraceEntry } from '../../sessions/model/trace/trace.ts';
import type { KnowledgeRow, Latest, MemoryTableRow, SkillTableRow } from '../model/api.ts';
import { Badge, Command, Listing, Time } from './parts.tsx';

/** Any other status is quiet. */
const TONES: Readonly<Record<string, Tone>> = {
  open: 'busy',
  completed: 'good',
  interrupted: 'wary',
  stale: 'wary',
  failed: 'bad',
  active: 'good',
  candidate: 'wary',
  quarantined: 'wary',
  suppressed: 'bad',
};

const statusOf = ({ status }: { readonly status: string }): VNode => (
  <Badge tone={TONES[status] ?? 'quiet'} word={status} />
);

const feedbackOf = ({ feedback }: KnowledgeRow<unknown>): string => `+${feedback.positive} −${feedback.negative}`;

const idOf = ({ id }: { readonly id: string }): string => id;

/** The list, or how to begin one. */
function listed<Row>(begin: string, list: (rows: ReadonlyArray<Row>) => VNode): (latest: Latest<Row>) => VNode {
  return ({ rows, total }) =>
    total ? (
      <>
        {total > rows.length && <p class="quiet">{`The latest ${rows.length} of ${total.toLocaleString('en-US')}.`}</p>}
        {list(rows)}
      </>
    ) : (
      <p>
        There are none yet. Begin with <Command line={begin} />
      </p>
    );
}

const promptOf = ({ prompt }: TraceEntry): string =>
  prompt ? oneLine(prompt.text ?? `[${plural(prompt.chars, 'character')}, not kept]`) : '';

const violationsOf = ({ violations }: TraceEntry): string => violations.map(({ code }) => code).join(', ');

export const tracesPage = listed<TraceEntry>('assay plugin install', (rows) => (
  <Listing
    label="traces"
    rows={rows}
    keyOf={idOf}
    wordsOf={(row) => [row.id, row.status, row.agent, row.session_id, promptOf(row), violationsOf(row)].join(' ')}
    columns={{
      Started: ({ started_at }) => <Time at={started_at} />,
      Status: statusOf,
      Agent: ({ agent }) => agent,
      Prompt: promptOf,
      Tools: ({ tool_calls }) => tool_calls,
      Violations: (row) => <span class="bad">{violationsOf(row)}</span>,
      Command: ({ id }) => <Command line={`assay traces show ${id}`} />,
    }}
  />
));

export const memoriesPage = listed<MemoryTableRow>('assay memory add "TEXT"', (rows) => (
  <Listing
    label="memories"
    rows={rows}
    keyOf={idOf}
    wordsOf={({ id, status, scope, kind, text }) => [id, status, scope, kind, text].join(' ')}
    columns={{
      Memory: ({ text }) => oneLine(text ?? '[not stored]', 1000),
      Status: statusOf,
      Scope: ({ scope }) => scope,
      Kind: ({ kind }) => kind,
      Feedback: feedbackOf,
      Command: ({ id, status }) => (
        <Command line={`assay memory ${status === 'quarantined' ? 'promote' : 'show'} ${id}`} />
      ),
    }}
  />
));

export const skillsPage = listed<SkillTableRow>('assay skills seed --dry-run', (rows) => (
  <Listing
    label="skills"
    rows={rows}
    keyOf={idOf}
    wordsOf={({ id, name, status, kind, trust }) => [id, name, status, kind, trust].join(' ')}
    columns={{
      Skill: ({ name }) => oneLine(name),
      Status: statusOf,
      Kind: ({ kind }) => kind,
      Trust: ({ trust }) => trust,
      Version: ({ version }) => version,
      Feedback: feedbackOf,
      Command: ({ id, candidate }) => (
        <Command line={`assay skills ${candidate === null ? 'show' : 'promote'} ${id}`} />
      ),
    }}
  />
));
