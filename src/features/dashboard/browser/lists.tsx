import type { VNode } from 'preact';
import { oneLine, plural } from '../../../core/text.ts';
import type { Tone } from '../../../core/work/narrate.ts';
import type { Memory } from '../../learning/model/memory/view.ts';
import type { SkillRow } from '../../learning/model/skill/views.ts';
import type { TraceEntry } from '../../sessions/model/trace/trace.ts';
import type { Latest } from '../model/api.ts';
import { Asked, Badge, Command, Listing, Time } from './parts.tsx';

const TONES: Readonly<Record<(TraceEntry | Memory | SkillRow)['status'], Tone>> = {
  open: 'busy',
  completed: 'good',
  interrupted: 'wary',
  stale: 'wary',
  failed: 'bad',
  active: 'good',
  candidate: 'wary',
  quarantined: 'wary',
  rejected: 'quiet',
  expired: 'quiet',
  superseded: 'quiet',
  suppressed: 'bad',
  disabled: 'quiet',
  deprecated: 'quiet',
  merged: 'quiet',
};

const statusOf = ({ status }: TraceEntry | Memory | SkillRow): VNode => <Badge tone={TONES[status]} word={status} />;

const feedbackOf = ({ feedback }: Memory | SkillRow): string => `+${feedback.positive} −${feedback.negative}`;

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

const traces = listed<TraceEntry>('assay plugin install', (rows) => (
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

const memories = listed<Memory>('assay memory add "TEXT"', (rows) => (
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

const skills = listed<SkillRow>('assay skills seed --dry-run', (rows) => (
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

export const TracesPage = (): VNode => (
  <>
    <h1>Traces</h1>
    <Asked topic="traces" query={{}}>
      {traces}
    </Asked>
  </>
);

export const MemoriesPage = (): VNode => (
  <>
    <h1>Memories</h1>
    <Asked topic="memories" query={{}}>
      {memories}
    </Asked>
  </>
);

export const SkillsPage = (): VNode => (
  <>
    <h1>Skills</h1>
    <Asked topic="skills" query={{}}>
      {skills}
    </Asked>
  </>
);
