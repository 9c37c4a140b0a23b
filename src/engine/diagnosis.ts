import * as Effect from 'effect/Effect';
import type { Issue, IssueCode } from '../core/issue.ts';
import type { Program } from './program.ts';

export type DoctorTopic = 'general' | 'platform' | 'commands' | 'security' | 'sandbox' | 'privacy';

export interface DoctorRequest {
  /** The default is `general`. */
  readonly topic?: DoctorTopic;
  /** Also takes one small turn with each model in use. */
  readonly modelCheck?: boolean;
}

/** `fatal` keeps work from starting or from being trusted. Whatever is not `info` has a code, and a fix as its hint. */
export type Remark =
  | { readonly level: 'info'; readonly code: null; readonly message: string; readonly hint: null }
  | ({ readonly level: 'fatal' | 'warn' } & Issue);

/** One row of the doctor's table. If `run` fails, each of its issues is fatal. */
export interface DoctorCheck {
  readonly name: string;
  readonly topics: ReadonlyArray<DoctorTopic>;
  /** A `folder` check reads the project's files, and runs even where no repository could be opened. */
  readonly needs: 'host' | 'folder' | 'repository';
  readonly run: (request: DoctorRequest) => Program<ReadonlyArray<Remark>>;
}

export const info = (message: string): Remark => ({ level: 'info', code: null, message, hint: null });

export const asFatal = (found: Issue): Remark => ({ level: 'fatal', ...found });

export const asWarning = (found: Issue): Remark => ({ level: 'warn', ...found });

export const warn = (message: string, hint: string, code: IssueCode = 'invalid_input'): Remark =>
  asWarning({ code, message, hint });

/** The remarks, or this one if there are none. */
export const orInfo = (remarks: ReadonlyArray<Remark>, message: string): ReadonlyArray<Remark> =>
  remarks.length ? remarks : [info(message)];

/** For what no work depends on: if the look fails, that is a warning. */
export const neverFatal = (look: Program<ReadonlyArray<Remark>>): Program<ReadonlyArray<Remark>> =>
  Effect.catchAll(look, ({ issues }) => Effect.succeed(issues.map(asWarning)));
