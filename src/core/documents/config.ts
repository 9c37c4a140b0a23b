import * as Either from 'effect/Either';
import * as ParseResult from 'effect/ParseResult';
import * as Schema from 'effect/Schema';
import {
  AgentProfile,
  AgentRole,
  BUILT_IN_AGENTS,
  type Config,
  type ExecutionPolicy,
  type ForgeSettings,
  type Notify,
  NotifyEvent,
  PolicyTable,
  ScoutRole,
} from '../spec/config.ts';
import {
  DEFAULT_MEMORY,
  GUARD_RULES,
  type MemorySettings,
  memoryEnabled,
  type ObserverSettings,
  observerSettings,
  RAISE_AT,
} from '../spec/observer.ts';
import { allParsed, type Parsed, Problems, quote, type Source } from './source.ts';
import { keyHint } from './spelling.ts';
import { lineOf, readToml } from './toml.ts';

/** The role that each table under `execution_policy` is about. */
const POLICY_NAMES: Readonly<Record<string, keyof ExecutionPolicy>> = {
  default: 'default',
  ...Object.fromEntries(AgentRole.literals.map((role) => [role, role])),
  task_run: 'executor',
  task_review: 'reviewer',
  adapt_proposal: 'adapter',
  escalate: 'escalation',
  task_escalate: 'escalation',
};

const Profile = Schema.Struct({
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
const Layer = Schema.Struct({
  agents: Schema.optional(Schema.Record({ key: Schema.String, value: Profile })),
  worktree: Schema.optional(Worktree),
  execution_policy: Schema.optional(Policies),
  observer: Schema.optional(Schema.Unknown),
  memory: Schema.optional(Schema.Unknown),
  notify: Schema.optional(Schema.Unknown),
  forge: Schema.optional(Schema.Unknown),
});
type Layer = typeof Layer.Type & { readonly source: Source };

const Address = Schema.String.pipe(Schema.pattern(/^https?:\/\/[^\s/@]+(?:\/\S*)?$/i));
const NotifyTable = Schema.Struct({
  command: Schema.optional(Schema.Union(Schema.NonEmptyString, Schema.NonEmptyArray(Schema.String))),
  args: Profile.fields.args,
  webhook: Schema.optional(Address),
  url: Schema.optional(Address),
  on: Schema.optional(Schema.Array(NotifyEvent)),
});
const NotifyLayer = Schema.Struct({ ...Layer.fields, notify: Schema.optional(NotifyTable) });

const ForgeTable = Schema.Struct({
  kind: Schema.optional(Schema.Literal('github', 'gitea', 'forgejo')),
  url: Schema.optional(Address.pipe(Schema.filter((url) => URL.canParse(url)))),
  repository: Schema.optional(Schema.String.pipe(Schema.pattern(/^(?!\.+\/)[\w.-]+\/(?!\.+$)[\w.-]+$/))),
});
const ForgeLayer = Schema.Struct({ ...Layer.fields, forge: Schema.optional(ForgeTable) });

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
const ObserverLayer = Schema.Struct({ ...Layer.fields, observer: Schema.optional(ObserverTable) });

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
const UserMemoryLayer = Schema.Struct({ ...Layer.fields, memory: Schema.optional(MemoryTable) });
const ProjectMemoryLayer = Schema.Struct({
  ...Layer.fields,
  memory: Schema.optional(MemoryTable.pick('enabled')),
});

/** The table that a path of keys leads to. */
function tableAt([top, inner]: ReadonlyArray<string>): { readonly fields: object } {
  if (top === 'execution_policy') return inner === undefined ? Policies : PolicyTable;
  if (top === 'observer') return inner === undefined ? ObserverTable : GuardTable;
  const tables = { agents: Profile, worktree: Worktree, notify: NotifyTable, memory: MemoryTable, forge: ForgeTable };
  return new Map(Object.entries(tables)).get(top ?? '') ?? Layer;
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
  kind: '"github", "gitea" or "forgejo"',
  repository: 'its owner and name in quotes, such as "acme/shop"',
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
const mentioning = (table: string, sources: ReadonlyArray<Source>): ReadonlyArray<Source> =>
  sources.filter(({ text }) => text.includes(table));

function readLayer<A extends object, I>(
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

const NO_NOTIFY: Notify = { command: null, webhook: null, on: NotifyEvent.literals };

/** Later layers override earlier ones, key by key. */
export function parseConfig(layers: ReadonlyArray<Source>): Parsed<Config> {
  return Either.flatMap(allParsed(layers.map((source) => readLayer(Layer, source))), (read) => {
    const names = new Set(read.flatMap(({ agents }) => Object.keys(agents ?? {})));
    return Either.all({
      agents: Either.map(allParsed([...names].map((name) => mergeProfile(name, read))), Object.fromEntries),
      execution_policy: Either.map(allParsed(read.map(policyIn)), mergePolicies),
      worktree: Either.right({ root: read.findLast(({ worktree }) => worktree?.root)?.worktree?.root ?? null }),
    });
  });
}

export function parseNotify(layers: ReadonlyArray<Source>): Parsed<Notify> {
  const relevant = mentioning('notify', layers);
  return Either.flatMap(allParsed(relevant.map((source) => readLayer(NotifyLayer, source))), (read) => {
    let notify: typeof NotifyTable.Type = {};
    for (const { notify: table = {}, source } of read) {
      const problems = new Problems(source.file);
      if (table.webhook && table.url) {
        problems.add(lineOf(source.text, ['notify', 'url']), '"url" is another name for "webhook".', 'Keep one.');
        return problems.or(NO_NOTIFY);
      }
      // Arguments belong to the command that they were written for.
      const args = table.args ?? (table.command ? undefined : notify.args);
      notify = { ...notify, ...table, args, webhook: table.webhook ?? table.url ?? notify.webhook };
    }
    const { command, args, webhook = null, on = NO_NOTIFY.on } = notify;
    return Either.right({ command: command && args ? [command, args].flat() : (command ?? null), webhook, on });
  });
}

/** The `[forge]` table of each file that has one. They stay apart, since it matters which file names a host. */
export function parseForge(layers: ReadonlyArray<Source>): Parsed<ReadonlyArray<ForgeSettings>> {
  return Either.map(allParsed(mentioning('forge', layers).map((source) => readLayer(ForgeLayer, source))), (read) =>
    read.flatMap(({ forge, source }) => (forge ? [{ ...forge, file: source.file }] : [])),
  );
}

function mergeProfile(name: string, layers: ReadonlyArray<Layer>): Parsed<readonly [string, AgentProfile]> {
  const naming = layers.filter(({ agents }) => Object.hasOwn(agents ?? {}, name));
  const profile: typeof Profile.Type = Object.assign({}, ...naming.map(({ agents }) => agents?.[name]));
  const {
    command = BUILT_IN_AGENTS.includes(name) ? name : '',
    args = [],
    permission_mode = 'workspace_write',
  } = profile;
  const { file, text } = naming[0]?.source ?? { file: '', text: '' };
  const problems = new Problems(file);
  if (command === '') {
    problems.add(
      lineOf(text, ['agents', name]),
      `The agent ${quote(name)} has no command.`,
      'Add command = "/path/to/agent".',
    );
  }
  if ((profile.working_directory_policy === 'explicit_path') !== (profile.explicit_path !== undefined)) {
    problems.add(
      lineOf(text, ['agents', name]),
      `The agent ${quote(name)} has only one of working_directory_policy = "explicit_path" and explicit_path.`,
      'Give both, or neither.',
    );
  }
  return problems.or([name, { ...profile, command, args, permission_mode }]);
}

type PolicyEntries = ReadonlyArray<readonly [keyof ExecutionPolicy, PolicyTable]>;

function policyIn({ execution_policy = {}, source }: Layer): Parsed<PolicyEntries> {
  const problems = new Problems(source.file);
  const tables = new Map<keyof ExecutionPolicy, PolicyTable>();
  for (const [name, role] of Object.entries(POLICY_NAMES)) {
    const table = execution_policy[name];
    if (table && tables.has(role)) {
      const line = lineOf(source.text, ['execution_policy', name]);
      problems.add(line, `${quote(name)} is another name for ${quote(role)}, which has a table already.`, 'Keep one.');
    }
    if (table) tables.set(role, table);
  }
  return problems.or([...tables]);
}

function mergePolicies(layers: ReadonlyArray<PolicyEntries>): ExecutionPolicy {
  const merged: Partial<Record<keyof ExecutionPolicy, PolicyTable>> = {};
  for (const [role, table] of layers.flat()) {
    const earlier = merged[role];
    // A model belongs to the agent that it was written for.
    const switched = earlier?.agent && table.agent && earlier.agent !== table.agent;
    merged[role] = switched ? table : { ...earlier, ...table };
  }
  return merged;
}

export function parseObserver(
  layers: ReadonlyArray<Source>,
  env: Readonly<Record<string, string | undefined>> = {},
): Parsed<ObserverSettings> {
  const tables = mentioning('observer', layers).map((source) =>
    Either.map(readLayer(ObserverLayer, source), ({ observer }) => observer),
  );
  return Either.map(allParsed(tables), (read) => observerSettings(read, env));
}

/** `user` holds the user's own file, if there is one. */
export function parseMemory(
  user: ReadonlyArray<Source>,
  project: ReadonlyArray<Source>,
  env: Readonly<Record<string, string | undefined>> = {},
): Parsed<MemorySettings> {
  const layers = [
    ...mentioning('memory', user).map((source) => readLayer(UserMemoryLayer, source)),
    ...mentioning('memory', project).map((source) => readLayer(ProjectMemoryLayer, source)),
  ];
  return Either.map(allParsed(layers), (read) => {
    const tables = read.map(({ memory }) => memory);
    return { ...Object.assign({}, DEFAULT_MEMORY, ...tables), enabled: memoryEnabled(tables, env) };
  });
}
