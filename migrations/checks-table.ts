// `[checks]` in config.toml becomes "Validation IDs" and "Protected Paths" in WORKFLOW.md.
import * as Arr from 'effect/Array';
import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import type { CommittedSettings, MigrationResult } from '../src/core/documents/migration.ts';
import { projectPath } from '../src/core/documents/paths.ts';
import { type Parsed, Problems, quote, type Source } from '../src/core/documents/source.ts';
import { lineOf, readToml, withoutTable } from '../src/core/documents/toml.ts';
import { parseWorkflow, withItems } from '../src/core/documents/workflow.ts';
import { code, commandItem } from '../src/core/dossier/markdown.ts';
import { issue } from '../src/core/issue.ts';
import { describeParseError } from '../src/core/ledger/format.ts';
import { Strings } from '../src/core/primitives.ts';
import { commandWords } from '../src/core/shell/command-words.ts';
import { shellWord } from '../src/core/shell/quote.ts';

const Entry = Schema.Struct({
  command: Schema.compose(Schema.Trim, Schema.NonEmptyString),
  args: Schema.optional(Strings),
  timeout_seconds: Schema.optional(Schema.Positive),
  shell: Schema.optional(Schema.Boolean),
});
const Checks = Schema.Struct({
  commands: Schema.optional(Schema.Array(Schema.Union(Entry, Schema.String))),
  protected_paths: Schema.optional(Strings),
});
const decodeChecks = Schema.decodeUnknownEither(Checks, { onExcessProperty: 'error' });

interface Check {
  readonly command: string;
  readonly shell: boolean;
  readonly seconds?: number;
}

function checkOf(entry: string | typeof Entry.Type): Check {
  if (typeof entry === 'string') return { command: entry.trim(), shell: false };
  const { command, args = [], shell = false, timeout_seconds: seconds } = entry;
  return { command: [command, ...args].map((word) => (shell ? word : shellWord(word))).join(' '), shell, seconds };
}

function readTable({ file, text }: Source, table: unknown): Parsed<{ checks: Check[]; paths: string[] }> {
  const problems = new Problems(file);
  const lineFor = (...keys: ReadonlyArray<string>): number => lineOf(text, ['checks', ...keys]);
  const decoded = decodeChecks(table);
  if (Either.isLeft(decoded)) {
    const hint =
      'It may hold protected_paths, and commands: strings, or tables of command, args, timeout_seconds and shell.';
    problems.add(lineFor(), `[checks] cannot be moved (${describeParseError(decoded.left)}).`, hint);
  }
  const { commands = [], protected_paths = [] }: typeof Checks.Type = Either.getOrElse(decoded, () => ({}));
  const checks = commands.map(checkOf);
  for (const { command, shell } of checks) {
    const words = commandWords(command);
    if (shell || Either.isRight(words)) continue;
    const hint = 'Quote what is meant literally, or write it as { command = "...", shell = true }.';
    problems.add(lineFor('commands'), `${quote(command)} runs without a shell, but has ${words.left}.`, hint);
  }
  const pathsLine = lineFor('protected_paths');
  return problems.or({ checks, paths: protected_paths.map((path) => projectPath(path, pathsLine, problems)) });
}

const itemFor = (id: string, { command, shell, seconds }: Check): string =>
  [
    `- ${commandItem(id, command)}`,
    ...(seconds ? [`  - timeout: ${Math.ceil(seconds)}s`] : []),
    ...(shell ? [] : ['  - shell: false']),
  ].join('\n');

/** Contracts count from VAL-1, and an ID may be used only once in a work. */
const freeIds = (taken: ReadonlyArray<string>, count: number): ReadonlyArray<string> =>
  Array.from({ length: taken.length + count }, (_, at) => `CHECK-${at + 1}`).filter((id) => !taken.includes(id));

export const moveChecksTable = ({ config, workflow }: CommittedSettings): Parsed<MigrationResult | null> =>
  Either.gen(function* () {
    const { checks: table } = yield* readToml(config);
    if (table === undefined) return null;
    const { checks, paths } = yield* readTable(config, table);
    const { validations, protected_paths } = yield* parseWorkflow(workflow);

    const present = validations.filter(({ cwd, command }) => !cwd && checks.some((check) => check.command === command));
    const added = Arr.dedupeWith(checks, (a, b) => a.command === b.command).filter(
      ({ command }) => !present.some((validation) => validation.command === command),
    );
    const ids = freeIds(
      validations.map(({ id }) => id.toUpperCase()),
      added.length,
    );
    const named = Arr.zip(ids, added);
    const newPaths = Arr.difference(Arr.dedupe(paths), protected_paths);
    const withChecks = yield* withItems(
      workflow,
      'validations',
      named.map(([id, check]) => itemFor(id, check)),
    );
    const moved = yield* withItems(
      withChecks,
      'protected_paths',
      newPaths.map((path) => `- ${code(path)}`),
    );

    // Markdown cannot hold every text, and nothing is deleted that did not arrive as it was.
    const arrived = Either.getOrNull(parseWorkflow(moved));
    const [lost] = [
      ...added.map(({ command }) => command).filter((text) => !arrived?.validations.some((v) => v.command === text)),
      ...newPaths.filter((path) => !arrived?.protected_paths.includes(path)),
    ];
    if (lost !== undefined) {
      const message = `${workflow.file} would not read back as [checks] has it, from ${quote(lost)} on.`;
      return yield* Either.left([issue('invalid_input', message, 'Move the entries by hand, and delete [checks].')]);
    }
    return {
      settings: { workflow: moved, config: { ...config, text: withoutTable(config.text, 'checks') } },
      changes: [
        ...named.map(([id, { command }]) => `${quote(command)} becomes ${id} in ${workflow.file}.`),
        ...present.map(({ id, command }) => `${quote(command)} is ${id} already, whose settings stand.`),
        ...newPaths.map((path) => `${quote(path)} becomes a protected path in ${workflow.file}.`),
        `[checks] leaves ${config.file}.`,
      ],
    };
  });
