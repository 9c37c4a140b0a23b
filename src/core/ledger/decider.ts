import * as Either from 'effect/Either';
import { type Issue, issue } from '../issue.ts';
import type { AnyEvent, Recorded } from './format.ts';

/** The events that a command gives, or every reason to refuse it. No events means that there is nothing to do. */
export type Decision<Event> = Either.Either<ReadonlyArray<Event>, ReadonlyArray<Issue>>;

/** The rules of one kind of stream. They are pure: what they need to know of the world comes in the command. */
export interface Decider<State, Command, Event extends AnyEvent> {
  /** The state of a stream that has not begun. */
  readonly initial: State;
  /** Never judges, and never changes the state that it is given. */
  readonly evolve: (state: State, event: Recorded<Event>) => State;
  /** The same as `evolve` over each event, for a state that is too large to copy once for each. */
  readonly fold?: (events: ReadonlyArray<Recorded<Event>>, from: State) => State;
  readonly decide: (state: State, command: Command) => Decision<Event>;
}

/** A rule for each kind of command. Its second parameter says what such a command holds. */
export type CommandRules<State, Event> = Readonly<Record<string, (state: State, command: never) => Decision<Event>>>;

export type CommandOf<Rules> = {
  [Kind in keyof Rules]: Rules[Kind] extends (state: never, command: infer Holds) => unknown
    ? Readonly<{ kind: Kind } & Holds>
    : never;
}[keyof Rules];

export const applyRule = <State, Event, Rules extends CommandRules<State, Event>>(
  rules: Rules & CommandRules<State, Event>,
  state: State,
  command: CommandOf<Rules>,
): Decision<Event> => (rules[command.kind] as Rules[string])(state, command as never);

export const deciderFrom = <State, Event extends AnyEvent, Rules extends CommandRules<State, Event>>(
  initial: State,
  evolve: (state: State, event: Recorded<Event>) => State,
  rules: Rules,
): Decider<State, CommandOf<Rules>, Event> => ({
  initial,
  evolve,
  decide: (state, command) => applyRule(rules, state, command),
});

export const foldWith = <State, Event extends AnyEvent>(
  { initial, evolve, fold }: Omit<Decider<State, never, Event>, 'decide'>,
  events: ReadonlyArray<Recorded<Event>>,
): State => (fold ? fold(events, initial) : events.reduce((state, event) => evolve(state, event), initial));

/** Gives the events unless there is an issue. */
export const unless = <const Event>(issues: ReadonlyArray<Issue>, ...events: ReadonlyArray<Event>): Decision<Event> =>
  issues.length ? Either.left(issues) : Either.right(events);

/** Gives the events whose conditions hold. */
export const record = <const Event>(...events: ReadonlyArray<Event | false>): Decision<Event> =>
  Either.right(events.filter((event): event is Event => event !== false));

export const refuse = (...reason: Parameters<typeof issue>): Either.Either<never, ReadonlyArray<Issue>> =>
  Either.left([issue(...reason)]);
