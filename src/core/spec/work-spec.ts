import * as Schema from 'effect/Schema';
import { Count, Hash, Strings } from '../primitives.ts';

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

const Setting = Schema.NullOr(Schema.String);

export const SetupCommand = Schema.Struct({
  command: Schema.String,
  /** Globs that, beside manifests and lockfiles, make it run again when they change. */
  inputs: Strings,
});
export type SetupCommand = typeof SetupCommand.Type;

export const GuardSetting = Schema.Struct({ name: Schema.String, paths: Strings });
export type GuardSetting = typeof GuardSetting.Type;

/** What checks, Setup and agents may reach beyond the defaults. Paths are absolute, or start with `~`. */
export const Grants = Schema.Struct({
  ports: Schema.Array(Count),
  env: Strings,
  read: Strings,
  write: Strings,
  /** Ports, variables, paths or `network` that the checks are meant to do without. */
  withhold: Strings,
  /** Whether Assay confines agents. */
  agents: Schema.Boolean,
});
export type Grants = typeof Grants.Type;

export const NO_GRANTS: Grants = { ports: [], env: [], read: [], write: [], withhold: [], agents: true };

/** `WORKFLOW.md` with every default filled in. Paths and globs are relative to the project root. */
export const Workflow = Schema.Struct({
  execution: Schema.Struct({
    agent: Schema.String,
    model: Setting,
    reasoning_effort: Setting,
    network: Schema.Boolean,
    max_iterations: Count,
    max_time_ms: Schema.NullOr(Count),
    max_tokens: Schema.NullOr(Count),
    idle_timeout_ms: Count,
    /** The time for mutants on one tree. Without it, that follows from the suite's. */
    mutant_time_ms: Schema.optional(Count),
    clean_room: Schema.Boolean,
    validation_sandbox: Schema.Boolean,
  }),
  review: Schema.Struct({
    agent: Schema.String,
    model: Setting,
    reasoning_effort: Setting,
    budget: Count,
    test_changes: Schema.Literal('operator', 'reviewer'),
    examine: Schema.optional(Schema.Boolean),
  }),
  /** Absent where the examiner is chosen as the reviewer is. */
  examiner: Schema.optional(Schema.Struct({ agent: Schema.String, model: Setting, reasoning_effort: Setting })),
  /** Absent in a snapshot from before there were grants. */
  sandbox: Schema.optional(Grants),
  setup: Schema.Array(SetupCommand),
  carry: Strings,
  validations: Schema.Array(Validation),
  /** The guards that are on. */
  guards: Schema.Array(GuardSetting),
  /** Beside those that are always protected. */
  protected_paths: Strings,
  handoff: Schema.Struct({
    base_branch: Setting,
    branch_prefix: Schema.String,
    merge: Schema.Literal('merge', 'squash', 'ff'),
    /** Absent where the command that creates the work chooses. */
    dossier: Schema.optional(Schema.Literal('committed', 'ref')),
  }),
});
export type Workflow = typeof Workflow.Type;

/** In a snapshot from before there were grants, `off` was the default and nobody's choice. */
export const confinesChecks = ({ sandbox, execution }: Workflow): boolean => !sandbox || execution.validation_sandbox;

/** The commits that `assay gate` was given. */
export const Gated = Schema.Struct({
  /** `null` for anything but a local branch. */
  branch: Schema.NullOr(Schema.String),
  commit: Schema.String,
  /** The full ref, or the commit, that the rules come from. */
  base: Schema.String,
  /** The words after `assay gate` that ask the same again. */
  args: Strings,
  /** The texts that Assay drew up, and draws up anew when the branch moves. Any other is the operator's. */
  drawn: Schema.Struct({ brief: Schema.NullOr(Hash), contract: Schema.NullOr(Hash) }),
});
export type Gated = typeof Gated.Type;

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
  /** The issue on a forge that its brief came from, and that its pull request closes. */
  issue: Schema.optional(Schema.Struct({ number: Count, url: Schema.String })),
  /** Its dossier lies under `refs/assay/`, and on no branch. Settled at its creation. */
  dossier: Schema.optional(Schema.Literal('ref')),
  /** It is meant to land through a pull request. */
  wants_pull: Schema.optional(Schema.Boolean),
  /** The operator's message for the commit that lands. */
  message: Schema.optional(Schema.String),
  gated: Schema.optional(Gated),
  /** Absent for an ordinary work. */
  preset: Schema.optional(Schema.Literal('task', 'watchdog')),
}).annotations({ identifier: 'WorkSpec' });
export type WorkSpec = typeof WorkSpec.Type;

/** The contract's validations and then the workflow's, held-out ones aside. */
export const validationsOf = ({ contract, workflow }: WorkSpec): ReadonlyArray<Validation> =>
  [...contract.validations, ...workflow.validations].filter(({ held_out }) => !held_out);

export const hasGuard = ({ workflow }: WorkSpec, name: string): boolean =>
  workflow.guards.some((guard) => guard.name === name);

/** What the operator has a review vouch for. */
export const obligationsOf = ({ contract, policies }: WorkSpec): ReadonlyArray<Obligation> => [
  ...contract.requirements,
  ...contract.checklist,
  ...policies,
];

export const Role = Schema.Literal('executor', 'reviewer', 'examiner');
export type Role = typeof Role.Type;
