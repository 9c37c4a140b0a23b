import * as Schema from 'effect/Schema';
import { Count, Strings } from '../primitives.ts';

/** Something that a review must vouch for: a requirement, a checklist item or a policy item. */
export const Obligation = Schema.Struct({ id: Schema.String, text: Schema.String });
export type Obligation = typeof Obligation.Type;

export const Validation = Schema.Struct({
  id: Schema.String,
  command: Schema.String,
  /** Requirement IDs. Empty means that it stands for the contract as a whole. */
  covers: Strings,
  expect: Schema.Literal('pass', 'red-first', 'no-worse'),
  timeout_ms: Count,
  /** A file or glob, relative to `cwd`, in which the command leaves JUnit XML or TAP. */
  report: Schema.NullOr(Schema.String),
  /** Relative to the project root. */
  cwd: Schema.NullOr(Schema.String),
  retries: Count,
  reuse: Schema.Boolean,
  held_out: Schema.Boolean,
  shell: Schema.Boolean,
}).annotations({ identifier: 'Validation' });
export type Validation = typeof Validation.Type;

export const defaultValidation = (id: string, command: string): Validation => ({
  id,
  command,
  covers: [],
  expect: 'pass',
  timeout_ms: 30 * 60_000,
  report: null,
  cwd: null,
  retries: 0,
  reuse: true,
  held_out: false,
  shell: true,
});

export const Contract = Schema.Struct({
  requirements: Schema.Array(Obligation),
  validations: Schema.Array(Validation),
  /** Paths or globs, relative to the project root, as are those of `may_change`. */
  governance: Strings,
  may_change: Strings,
  checklist: Schema.Array(Obligation),
});
export type Contract = typeof Contract.Type;

export const PolicyItem = Schema.Struct({
  ...Obligation.fields,
  kind: Schema.Literal('must', 'must_not', 'checklist'),
});
export type PolicyItem = typeof PolicyItem.Type;
