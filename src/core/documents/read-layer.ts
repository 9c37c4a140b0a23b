import * as Either from 'effect/Either';
import * as ParseResult from 'effect/ParseResult';
import * as Schema from 'effect/Schema';
import { NotifyEvent } from '../spec/config.ts';
import { GUARD_RULES, RAISE_AT } from '../spec/observer.ts';
import { AgentRole, ScoutRole } from '../spec/roles.ts';
import { tableAt } from './config-layer.ts';
import { Problems, quote } from './problems.ts';
import type { Parsed, Source } from './source.ts';
import { keyHint } from './spelling.ts';
import { lineOf, readToml } from './toml.ts';

const TABLES_OF_TABLES = ['agents', 'execution_policy'];

const quoted = (words: ReadonlyArray<string>): string => words.map((word) => `"${word}"`).join(', ');

const A_NAME = 'one name in quotes, without spaces';

const AN_ADDRESS = 'an address in quotes that starts with https:// or http://, with no user name or password';

const SWITCHES = [
  'enabled',
  'previews',
  'raw_payloads',
  'strict',
  'live_log',
  'require_work',
  'refine',
  'refine_in_runs',
];
const COMMAND_LISTS = ['verify_commands', 'inspect_commands', 'edit_commands', 'deny', 'allow'];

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
  ...Object.fromEntries(SWITCHES.map((key) => [key, 'true or false'])),
  ...Object.fromEntries(COMMAND_LISTS.map((key) => [key, 'a list of commands, such as ["just ci"]'])),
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

/** The files that speak of a table. No other is judged, so that a slip in it cannot hold up what does not need it. */
export const speakingOf = (table: string, sources: ReadonlyArray<Source>): ReadonlyArray<Source> =>
  sources.filter(({ text }) => text.includes(table));

export function readLayer<A extends object, I>(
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
