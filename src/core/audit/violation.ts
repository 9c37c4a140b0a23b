// This folder is a second opinion on the engine. It reads events and imports no reducer, so as to share no mistake.
import type { RecordedWorkEvent, WorkEventType } from '../work/events.ts';

/** A promise that a ledger shows to be broken, at the event that breaks it. */
export interface Violation {
  /** `evidence`: nothing merges unproven. `once`: no effect happens twice. `budget`: no pass starts past a limit. */
  readonly invariant: 'evidence' | 'once' | 'budget';
  readonly seq: number;
  readonly message: string;
}

export type Events = ReadonlyArray<RecordedWorkEvent>;

export type EventOfType<Type extends WorkEventType> = Extract<RecordedWorkEvent, { readonly type: Type }>;

export const ofType = <Type extends WorkEventType>(
  events: Events,
  ...types: ReadonlyArray<Type>
): ReadonlyArray<EventOfType<Type>> =>
  events.filter((event): event is EventOfType<Type> => types.includes(event.type as Type));

/** Is shown each event of one ledger in turn, and says what it breaks. */
export type Audit = (event: RecordedWorkEvent) => ReadonlyArray<Violation>;
