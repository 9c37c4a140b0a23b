import type { Entry, Shelf } from '../../model/knowledge/shelf.ts';

export interface Case {
  readonly prompt: string;
  /** The entries that should reach the agent. With none, the prompt should get nothing. */
  readonly wanted: ReadonlyArray<string>;
}

export interface Suite {
  readonly name: 'fixture' | 'synthetic';
  /** Who decided what each prompt should get. */
  readonly labels: 'model-labelled' | 'generated';
  readonly shelves: Readonly<Record<Shelf, ReadonlyArray<Entry>>>;
  readonly cases: ReadonlyArray<Case>;
}

/** Where and when every prompt is asked. */
export const PROJECT = 'benchmark';
export const NOW_MS = Date.UTC(2026, 0, 1);

export const entry = (id: string, text: string, rest: Partial<Entry> = {}): Entry => ({
  id,
  kind: 'fact',
  project: null,
  title: '',
  text,
  steps: [],
  standing: 0,
  atMs: NOW_MS,
  expiresMs: null,
  ...rest,
});
