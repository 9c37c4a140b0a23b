import * as Either from 'effect/Either';
import {
  type AgentProfile,
  BUILT_IN_AGENTS,
  type Config,
  type ExecutionPolicy,
  type Notify,
  NotifyEvent,
  type PolicyTable,
} from '../spec/config.ts';
import {
  DEFAULT_MEMORY,
  type MemorySettings,
  memoryEnabled,
  type ObserverSettings,
  observerSettings,
} from '../spec/observer.ts';
import {
  Layer,
  mentioning,
  NotifyLayer,
  type NotifyTable,
  ObserverLayer,
  POLICY_NAMES,
  type Profile,
  ProjectMemoryLayer,
  readLayer,
  UserMemoryLayer,
} from './config-layer.ts';
import { allParsed, type Parsed, Problems, quote, type Source } from './source.ts';
import { lineOf } from './toml.ts';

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
