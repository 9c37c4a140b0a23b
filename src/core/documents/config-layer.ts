import * as Either from 'effect/Either';
import * as ParseResult from 'effect/ParseResult';
import * as Schema from 'effect/Schema';
import { AgentProfile, AgentRole, type ExecutionPolicy, NotifyEvent, PolicyTable, ScoutRole } from '../spec/config.ts';
import { GUARD_RULES, RAISE_AT } from '../spec/observer.ts';
import { type Parsed, Problems, quote, type Source } from './source.ts';
import { keyHint } from './spelling.ts';
import { lineOf, readToml } from './toml.ts';

/** The role that each table under `execution_policy` is about. */
export const POLICY_NAMES: Readonly<Record<string, keyof ExecutionPolicy>> = {
  default: 'default',
  ...Object.fromEntries(AgentRole.literals.map((role) => [role, role])),
  task_run: 'executor',
  task_review: 'reviewer',
  adapt_proposal: 'adapter',
  escalate: 'escalation',
  task_escalate: 'escalation',
};

export const Profile = Schema.Struct({
  ...AgentProfile.fields,
  command: Schema.optional(Schema.NonEmptyString),
  args: Schema.optional(AgentProfile.fields.args),
  permission_mode: Schema.optional(AgentProfile.fields.permission_mode),
});
const Policies = Schema.Struct(
  Object.fromEntries(Object.keys(POLICY_NAMES).map((name) => [name, Schema.optional(PolicyTable)])),
);
const Worktree = Schema.Struct({ root: Schema.optional(Schema.NonEmptyString) });

/** One configuration file, as it may be written. */
export const Layer = Schema.Struct({
  agents: Schema.optional(Schema.Record({ key: Schema.String, value: Profile })),
  worktree: Schema.optional(Worktree),
  execution_policy: Schema.optional(Policies),
  observer: Schema.optional(Schema.Unknown),
  memory: Schema.optional(Schema.Unknown),
  notify: Schema.optional(Schema.Unknown),
});
export type Layer = typeof Layer.Type & { readonly source: Source };

const Address = Schema.String.pipe(Schema.pattern(/^https?:\/\/[^\s/@]+(?:\/\S*)?$/i));
export const NotifyTable = Schema.Struct({
  command: Schema.optional(Schema.Union(Schema.NonEmptyString, Schema.NonEmptyArray(Schema.String))),
  args: Profile.fields.args,
  webhook: Schema.optional(Address),
  url: Schema.optional(Address),
  on: Schema.optional(Schema.Array(NotifyEvent)),
});
export const NotifyLayer = Schema.Struct({ ...Layer.fields, notify: Schema.optional(NotifyTable) });

const Switch = Schema.optional(Schema.Boolean);
const Patterns = Schema.optional(Schema.Union(Schema.NonEmptyString, Schema.Array(Schema.NonEmptyString)));
const Rule = Schema.Literal(...GUARD_RULES);
const GuardTable = Schema.Struct({
  enabled: Switch,
  off: Schema.optional(Schema.Union(Rule, Schema.Array(Rule))),
  deny: Patterns,
  allow: Patterns,
  protected: Patterns,
  require_work: Switch,
});
const ObserverTable = Schema.Struct({
  enabled: Switch,
  raise_at: Schema.optional(Schema.Literal(...RAISE_AT)),
  verify_commands: Patterns,
  inspect_commands: Patterns,
  edit_commands: Patterns,
  previews: Switch,
  raw_payloads: Switch,
  strict: Switch,
  live_log: Switch,
  guard: Schema.optional(GuardTable),
});
export const ObserverLayer = Schema.Struct({ ...Layer.fields, observer: Schema.optional(ObserverTable) });

const MemoryTable = Schema.Struct({
  enabled: Switch,
  reflect: Schema.optional(Schema.Literal('codex', 'always', 'never')),
  model: Schema.optional(Schema.NonEmptyTrimmedString),
  command: Profile.fields.command,
  args: Profile.fields.args,
  env_vars: Profile.fields.args,
  daily_tokens: Schema.optional(Schema.NonNegativeInt),
  refine: Switch,
  refine_in_runs: Switch,
  refine_timeout_seconds: Schema.optional(Schema.Int.pipe(Schema.between(1, 600))),
});
export const UserMemoryLayer = Schema.Struct({ ...Layer.fields, memory: Schema.optional(MemoryTable) });
export const ProjectMemoryLayer = Schema.Struct({
  ...Layer.fields,
  memory: Schema.optional(MemoryTable.pick('enabled')),
});

/** The table that a path of keys leads to. */
function tableAt([top, inner]: ReadonlyArray<string>): { readonly fields: object } {
  if (top === 'execution_policy') return inner === undefined ? Policies : PolicyTable;
  if (top === 'observer') return inner === undefined ? ObserverTable : GuardTable;
  return { agents: Profile, worktree: Worktree, notify: NotifyTable, memory: MemoryTable }[top ?? ''] ?? Layer;
}

const TABLES_OF_TABLES = ['agents', 'execution_policy'];

const quoted = (words: ReadonlyArray<string>): string => words.map((word) => `"${word}"`).join(', ');

const A_NAME = 'one name in quotes, without spaces';

const AN_ADDRESS = 'an address in quotes that starts with https:// or http://, with no user name or password';

const keysOf = (schema: unknown): ReadonlyArray<string> =>
  [ObserverTable, GuardTable, MemoryTable].flatMap(({ fields }) =>
    Object.entries(fields).flatMap(([key, field]) => (field === schema ? [key] : [])),
  );

const EXPECTED: Readonly<Record<string, string>> = {
  command: 'a program in quotes, such as "/path/to/agent"',
  args: 'a list of strings, such as ["--prompt", "{prompt_path}"]',
  permission_mode: '"workspace_write" or "read_only"',
  transport: '"cli" or "manual_prompt"',
  working_directory_policy: '"repo_root", "task_worktree" or "explicit_path"',
  explicit_path: 'a folder in quotes',
  allowed_roles: `a list of some of ${quoted([...AgentRole.literals, ...ScoutRole.literals])}`,
  output_contract: '"markdown", "text" or "json"',
  timeout_seconds: 'a whole number of seconds, from 1 up to 24 days',
  requires_human_confirmation: 'true or false',
  agent: A_NAME,
  model: A_NAME,
  reasoning_effort: A_NAME,
  root: 'a folder in quotes',
  'notify.command': 'a list of words, such as ["notify-send", "Assay"], or a line for the shell in quotes',
  'notify.args': 'a list of strings, such as ["--urgent"]',
  webhook: AN_ADDRESS,
  url: AN_ADDRESS,
  on: `a list of some of ${quoted(NotifyEvent.literals)}`,
  ...Object.fromEntries(keysOf(Switch).map((key) => [key, 'true or false'])),
  ...Object.fromEntries(keysOf(Patterns).map((key) => [key, 'a list of commands, such as ["just ci"]'])),
  raise_at: `one of ${quoted(RAISE_AT)}`,
  reflect: '"codex", "always" or "never"',
  env_vars: 'a list of names, such as ["MY_PROVIDER_KEY"]',
  daily_tokens: 'a whole number',
  refine_timeout_seconds: 'a whole number of seconds, from 1 to 600',
  guard: 'a table, [observer.guard]',
  off: `a list of some of ${quoted(GUARD_RULES)}`,
  protected: 'a list of globs, such as ["deploy/**"]',
};

const CHECKS_HINT = 'Checks belong in WORKFLOW.md. `assay schema migrate` moves them there from .assay/config.toml.';

const USER_ONLY_HINT = 'A project cannot set it. Put it in $ASSAY_HOME/config.toml.';

/** The files that mention a table. No other is judged, so that a mistake in it cannot hold up what does not need it. */
export const mentioning = (table: string, sources: ReadonlyArray<Source>): ReadonlyArray<Source> =>
  sources.filter(({ text }) => text.includes(table));

export function readLayer<A extends object, I>(
  schema: Schema.Schema<A, I>,
  source: Source,
): Parsed<Partial<A> & { readonly source: Source }> {
  return Either.flatMap(readToml(source), (toml) => {
    const problems = new Problems(source.file);
    const nothing: Partial<A> = {};
    const layer = Schema.decodeUnknownEither(schema, { errors: 'all', onExcessProperty: 'error' })(toml);
    if (Either.isLeft(layer)) reportBadKeys(layer.left, source.text, problems);
    return problems.or({ ...Either.getOrElse(layer, () => nothing), source });
  });
}

/** A union fails once for each member and for the table around it, so only the innermost keys are reported, once. */
function reportBadKeys(error: ParseResult.ParseError, text: string, problems: Problems): void {
  const found = ParseResult.ArrayFormatter.formatErrorSync(error).map(({ _tag, path }) => ({
    unknown: _tag === 'Unexpected',
    keys: path.filter((key) => typeof key === 'string'),
  }));
  const bad = [...new Map(found.slice(0, 200).map((each) => [each.keys.join('.'), each]))];
  for (const [dotted, { unknown, keys }] of bad) {
    if (bad.some(([other]) => other.startsWith(`${dotted}.`))) continue;
    const key = keys.at(-1) ?? '';
    const line = lineOf(text, keys);
    if (unknown) {
      const table = tableAt(keys.slice(0, -1));
      const misplaced = dotted === 'checks' ? CHECKS_HINT : Object.hasOwn(table.fields, key) ? USER_ONLY_HINT : null;
      const hint = misplaced ?? keyHint(key, Object.keys(table.fields));
      problems.add(line, `The key ${quote(dotted)} is not known.`, hint);
    } else {
      const isTable = keys.length < (TABLES_OF_TABLES.includes(keys[0] ?? '') ? 3 : 2);
      const hint = isTable
        ? 'Make it a table, such as [agents.mine], [execution_policy.default] or [worktree].'
        : `Give ${EXPECTED[dotted] ?? EXPECTED[key]}.`;
      problems.add(line, `${quote(dotted)} has the wrong kind of value.`, hint);
    }
  }
}
