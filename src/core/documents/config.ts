import * as Either from 'effect/Either';
import * as ParseResult from 'effect/ParseResult';
import * as Schema from 'effect/Schema';
import { parse, TomlError } from 'smol-toml';
import { AgentProfile, type Config, type Notify, NotifyEvent } from '../spec/config.ts';
import { Problems, quote } from './problems.ts';
import { allParsed, checkSource, type Parsed, type Source } from './source.ts';
import { keyHint } from './spelling.ts';

const BUILT_IN_AGENTS = ['codex', 'claude'];

const Profile = Schema.Struct({
  command: Schema.optional(Schema.NonEmptyString),
  args: Schema.optional(AgentProfile.fields.args),
  permission_mode: Schema.optional(AgentProfile.fields.permission_mode),
});
const Worktree = Schema.Struct({ root: Schema.optional(Schema.NonEmptyString) });
const Layer = Schema.Struct({
  agents: Schema.optional(Schema.Record({ key: Schema.String, value: Profile })),
  worktree: Schema.optional(Worktree),
  execution_policy: Schema.optional(Schema.Unknown),
  observer: Schema.optional(Schema.Unknown),
  notify: Schema.optional(Schema.Unknown),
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

const TABLES: Readonly<Record<string, { readonly fields: object }>> = {
  agents: Profile,
  worktree: Worktree,
  notify: NotifyTable,
};

const AN_ADDRESS = 'an address in quotes that starts with https:// or http://, with no user name or password';

const EXPECTED: Readonly<Record<string, string>> = {
  command: 'a program in quotes, such as "/path/to/agent"',
  args: 'a list of strings, such as ["--prompt", "{prompt_path}"]',
  permission_mode: '"workspace_write" or "read_only"',
  root: 'a folder in quotes',
  'notify.command': 'a list of words, such as ["notify-send", "Assay"], or a line for the shell in quotes',
  'notify.args': 'a list of strings, such as ["--urgent"]',
  webhook: AN_ADDRESS,
  url: AN_ADDRESS,
  on: `a list of some of ${NotifyEvent.literals.map((event) => `"${event}"`).join(', ')}`,
};

const SILENCE: Notify = { command: null, webhook: null, on: NotifyEvent.literals };

const SYNTAX_HINT = 'Write one key = "value" a line, with straight quotes, ordinary spaces and LF or CRLF line ends.';

const CHECKS_HINT = 'Checks belong in WORKFLOW.md. `assay schema migrate` moves them there from .assay/config.toml.';

/** Later layers override earlier ones, key by key. */
export function parseConfig(layers: ReadonlyArray<Source>): Parsed<Config> {
  return Either.flatMap(allParsed(layers.map((source) => readLayer(Layer, source))), (read) => {
    const names = new Set(read.flatMap(({ agents }) => Object.keys(agents ?? {})));
    return Either.map(allParsed([...names].map((name) => mergeProfile(name, read))), (agents) => ({
      agents: Object.fromEntries(agents),
      worktree: { root: read.findLast(({ worktree }) => worktree?.root)?.worktree?.root ?? null },
    }));
  });
}

/** A file that does not speak of `notify` is not judged, so that a slip in it cannot hold up a work that exists. */
export function parseNotify(layers: ReadonlyArray<Source>): Parsed<Notify> {
  const speaking = layers.filter(({ text }) => text.includes('notify'));
  return Either.flatMap(allParsed(speaking.map((source) => readLayer(NotifyLayer, source))), (read) => {
    let notify: typeof NotifyTable.Type = {};
    for (const { notify: table = {}, source } of read) {
      const problems = new Problems(source.file);
      if (table.webhook && table.url) {
        problems.add(lineOf(source.text, ['notify', 'url']), '"url" is another name for "webhook".', 'Keep one.');
        return problems.or(SILENCE);
      }
      // Arguments belong to the command that they were written for.
      const args = table.args ?? (table.command ? undefined : notify.args);
      notify = { ...notify, ...table, args, webhook: table.webhook ?? table.url ?? notify.webhook };
    }
    const { command, args, webhook = null, on = SILENCE.on } = notify;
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
  return problems.or([name, { command, args, permission_mode }]);
}

export function readToml(source: Source): Parsed<Readonly<Record<string, unknown>>> {
  return Either.flatMap(checkSource(source), ({ file, text }) => {
    const problems = new Problems(file);
    const toml = Either.try(() => parse(text.replace(/^\uFEFF/, '')));
    if (Either.isLeft(toml)) {
      const { line, message } = toml.left instanceof TomlError ? toml.left : { line: 1, message: 'Invalid TOML' };
      problems.add(line, `${message.split('\n', 1)[0]}.`, SYNTAX_HINT);
    }
    return problems.or(Either.getOrElse(toml, () => ({})));
  });
}

function readLayer<A extends object, I>(
  schema: Schema.Schema<A, I>,
  source: Source,
): Parsed<Partial<A> & { readonly source: Source }> {
  return Either.flatMap(readToml(source), (toml) => {
    const problems = new Problems(source.file);
    const nothing: Partial<A> = {};
    const layer = Schema.decodeUnknownEither(schema, { errors: 'all', onExcessProperty: 'error' })(toml);
    if (Either.isLeft(layer)) reportMisfits(layer.left, source.text, problems);
    return problems.or({ ...Either.getOrElse(layer, () => nothing), source });
  });
}

/** A union fails once for each member and for the table around it, so only the innermost keys are reported, once. */
function reportMisfits(error: ParseResult.ParseError, text: string, problems: Problems): void {
  const found = ParseResult.ArrayFormatter.formatErrorSync(error).map(({ _tag, path }) => ({
    unknown: _tag === 'Unexpected',
    keys: path.filter((key) => typeof key === 'string'),
  }));
  const misfits = [...new Map(found.slice(0, 200).map((misfit) => [misfit.keys.join('.'), misfit]))];
  for (const [dotted, { unknown, keys }] of misfits) {
    if (misfits.some(([other]) => other.startsWith(`${dotted}.`))) continue;
    const key = keys.at(-1) ?? '';
    const line = lineOf(text, keys);
    if (unknown) {
      const table = (keys.length > 1 && TABLES[keys[0] ?? '']) || Layer;
      const hint = dotted === 'checks' ? CHECKS_HINT : keyHint(key, Object.keys(table.fields));
      problems.add(line, `The key ${quote(dotted)} is not known.`, hint);
    } else {
      const isTable = keys.length < (keys[0] === 'agents' ? 3 : 2);
      const hint = isTable
        ? 'Make it a table, such as [agents.mine] or [worktree].'
        : `Give ${EXPECTED[dotted] ?? EXPECTED[key]}.`;
      problems.add(line, `${quote(dotted)} has the wrong kind of value.`, hint);
    }
  }
}

/** The first line that sets most of a key's path. The TOML parser keeps no positions. */
export function lineOf(text: string, keys: ReadonlyArray<string>): number {
  const split = (dotted: string) => dotted.split('.').map((key) => key.replace(/["']/g, '').trim());
  let table: ReadonlyArray<string> = [];
  let best = { line: 1, shared: 0 };
  for (const [index, line] of text.split('\n').entries()) {
    const [, header, key] = /^(?:\[+([^[\]]+)\]|([^=#]+)=)/.exec(line.trim()) ?? [];
    if (header) table = split(header);
    else if (!key) continue;
    const path = key ? [...table, ...split(key)] : table;
    const differsAt = keys.findIndex((part, at) => path[at] !== part);
    if (differsAt < 0) return index + 1;
    if (differsAt > best.shared) best = { line: index + 1, shared: differsAt };
  }
  return best.line;
}
