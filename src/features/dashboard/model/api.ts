import type { Issue } from '../../../core/issue.ts';
import type { RecordedWorkEvent } from '../../../core/work/events.ts';
import type { WorkStatus, WorkSummary } from '../../../core/work/status.ts';
import type { CampaignEntry, CampaignView } from '../../campaign/model/overview.ts';
import type { Metrics } from '../../governance/model/metrics.ts';
import type { TraceEntry } from '../../sessions/model/trace/trace.ts';
import type { Need } from './needs.ts';

// What the dashboard's page asks of its server. A report holds the same answers, given once.

export interface Overview {
  readonly needs: ReadonlyArray<Need>;
  readonly works: ReadonlyArray<WorkSummary>;
  readonly campaigns: ReadonlyArray<CampaignEntry>;
}

export interface WorkRecord {
  readonly events: ReadonlyArray<RecordedWorkEvent>;
  /** These two depend on git and on live processes, so the page cannot fold them from the events. */
  readonly status: WorkStatus;
  readonly obstacles: ReadonlyArray<Issue>;
}

export interface CampaignRecord {
  readonly campaign: CampaignView;
  readonly needs: ReadonlyArray<Need>;
  readonly next: string;
}

/** The latest rows, and how many there are in all. */
export interface Latest<Row> {
  readonly rows: ReadonlyArray<Row>;
  readonly total: number;
}

/** What the page reads of a memory or a skill. Another feature gives the rows, which may hold more. */
export type KnowledgeRow<Own> = Own & {
  readonly id: string;
  readonly status: string;
  readonly kind: string;
  readonly feedback: { readonly positive: number; readonly negative: number };
};
export type MemoryTableRow = KnowledgeRow<{ readonly scope: string; readonly text: string | null }>;
export type SkillTableRow = KnowledgeRow<{ name: string; trust: string; version: number; candidate: number | null }>;

interface Route<Parameter extends string, Data> {
  readonly query: Readonly<Record<Parameter, string>>;
  readonly data: Data;
}

interface Api {
  readonly pulse: Route<never, { readonly stamp: string }>;
  readonly overview: Route<never, Overview>;
  readonly work: Route<'id', WorkRecord>;
  readonly diff: Route<'id' | 'candidate', { readonly patches: ReadonlyArray<FilePatch> }>;
  readonly text: Route<'id' | 'hash', { readonly text: string }>;
  readonly campaign: Route<'name', CampaignRecord>;
  readonly metrics: Route<never, Omit<Metrics, 'works'>>;
  readonly traces: Route<never, Latest<TraceEntry>>;
  readonly memories: Route<never, Latest<MemoryTableRow>>;
  readonly skills: Route<never, Latest<SkillTableRow>>;
}

export type ApiTopic = keyof Api;
export type ApiQuery<T extends ApiTopic> = Api[T]['query'];
export type ApiAnswer<T extends ApiTopic> = Api[T]['data'] & { readonly warnings?: ReadonlyArray<Issue> };

/** An answer as it is sent. */
export type ApiReply<T extends ApiTopic> =
  ({ readonly ok: true } & ApiAnswer<T>) | { readonly ok: false; readonly issues: ReadonlyArray<Issue> };

export const pathOf = <T extends ApiTopic>(topic: T, query: ApiQuery<T>): string =>
  `/api/${topic}?${new URLSearchParams(query)}`;

/** What a page is told as it starts. */
export type Opening =
  | { readonly kind: 'dashboard'; readonly project: string }
  | {
      readonly kind: 'report';
      readonly id: string;
      readonly recommendation: string;
      /** The JSON of each outcome, by its path. */
      readonly outcomes: Readonly<Record<string, string>>;
    };

/** One file's part of a diff. */
export interface FilePatch {
  readonly diff: string;
  /** If not, only its header is here. */
  readonly whole: boolean;
}

/** As many whole files as fit. One huge file, such as a lockfile, does not keep out those after it. */
export function patchesIn(diff: string, maxChars: number): ReadonlyArray<FilePatch> {
  let room = maxChars;
  return (diff ? diff.split(/(?<=\n)(?=diff --git )/) : []).map((part) => {
    const hunks = part.indexOf('\n@@');
    if (hunks >= 0 && part.length > room) return { diff: part.slice(0, hunks + 1), whole: false };
    room -= part.length;
    return { diff: part, whole: true };
  });
}
