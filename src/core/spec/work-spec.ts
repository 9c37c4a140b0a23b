import * as Schema from 'effect/Schema';
import { Hash, Strings } from '../primitives.ts';
import { Contract, type Obligation, PolicyItem, type Validation } from './contract.ts';
import { Workflow } from './workflow.ts';

/** What the operator asked for, as it stood at `work create` or `work amend`. Runs and gates read nothing else. */
export const WorkSpec = Schema.Struct({
  title: Schema.String,
  /** The project's folder within the repository; empty at the top. */
  directory: Schema.String,
  contract: Contract,
  policies: Schema.Array(PolicyItem),
  workflow: Workflow,
  /** The documents as written. They go in the dossier, except the workflow, whose hash only shows later edits. */
  texts: Schema.Struct({ brief: Hash, contract: Hash, workflow: Schema.NullOr(Hash) }),
  /** The agent profiles in use. They may hold local paths and keys, so they stay out of the ledger. */
  agents: Schema.NullOr(Hash),
  /** Held-out commands and files, kept out of the ledger likewise. */
  held_out: Schema.NullOr(Hash),
  /** The operator's input files that lie in the repository. They never make a tree dirty. */
  handed: Strings,
  /** The campaign that it is a feature of or, with no feature, that it lands as a whole. */
  campaign: Schema.optional(Schema.Struct({ name: Schema.String, feature: Schema.NullOr(Schema.String) })),
  /** A feature under the `selftest` policy may land without a review. One that it does get still counts. */
  review_waived: Schema.optional(Schema.Boolean),
  /** Absent for an ordinary work. */
  preset: Schema.optional(Schema.Literal('task', 'watchdog')),
}).annotations({ identifier: 'WorkSpec' });
export type WorkSpec = typeof WorkSpec.Type;

/** The contract's validations and then the workflow's, held-out ones aside. */
export const validationsOf = ({ contract, workflow }: WorkSpec): ReadonlyArray<Validation> =>
  [...contract.validations, ...workflow.validations].filter(({ held_out }) => !held_out);

/** Everything that a passing review must list as met. */
export const obligationsOf = ({ contract, policies }: WorkSpec): ReadonlyArray<Obligation> => [
  ...contract.requirements,
  ...contract.checklist,
  ...policies,
];
