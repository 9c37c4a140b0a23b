import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Texts } from '../collection.ts';
import { Citation } from '../sources.ts';
import {
  type MemoryKind,
  type MemoryReason,
  type MemoryRecord,
  type MemoryScope,
  type MemoryStatus,
  standingOf,
  statusAt,
  textOf,
} from './ledger.ts';

/** A memory as commands and the library give it. */
export interface Memory {
  readonly id: string;
  /** `null` if it held a secret, and so was never stored. */
  readonly text: string | null;
  readonly kind: MemoryKind;
  readonly scope: MemoryScope;
  readonly project: string | null;
  readonly status: MemoryStatus;
  readonly reasons: ReadonlyArray<MemoryReason>;
  /** The memories that it repeats, contradicts, or gave way to. */
  readonly related: ReadonlyArray<string>;
  readonly by: MemoryRecord['by'];
  readonly origin: string | null;
  readonly confidence: number;
  readonly citations: ReadonlyArray<Citation>;
  /** From -1 to 1: how feedback has gone. */
  readonly standing: number;
  readonly feedback: { readonly positive: number; readonly negative: number };
  readonly created_at: string;
  readonly expires_at: string | null;
}

const decodeCitations = Schema.decodeUnknownOption(Schema.parseJson(Schema.Array(Citation)));

export const citationsOf = ({ evidence }: MemoryRecord, texts: Texts): ReadonlyArray<Citation> =>
  evidence === null ? [] : Option.getOrElse(decodeCitations(texts(evidence)), () => []);

export const scopeOf = (project: string | null): MemoryScope => (project === null ? 'user' : 'project');

export const instantOf = (ms: number | null): string | null => (ms === null ? null : new Date(ms).toISOString());

export const memoryOf = (memory: MemoryRecord, texts: Texts, nowMs: number): Memory => ({
  id: memory.id,
  text: textOf(memory, texts),
  kind: memory.kind,
  scope: scopeOf(memory.project),
  project: memory.project,
  status: statusAt(memory, nowMs),
  reasons: memory.reasons,
  related: memory.related,
  by: memory.by,
  origin: memory.origin,
  confidence: memory.confidence,
  citations: citationsOf(memory, texts),
  standing: standingOf(memory),
  feedback: { positive: memory.positive, negative: memory.negative },
  created_at: memory.at,
  expires_at: instantOf(memory.expires_ms),
});
