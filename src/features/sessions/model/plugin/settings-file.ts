import * as Either from 'effect/Either';
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { type Parsed, Problems, type Source } from '../../../../core/documents/source.ts';
import { readToml } from '../../../../core/documents/toml.ts';
import { type Issue, issue } from '../../../../core/issue.ts';
import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import { isTable } from '../../../../core/spec/observer.ts';
import { type JsonPath, withJson, withoutJson } from './json-edit.ts';
import { withoutToml, withToml } from './toml-edit.ts';

export type Settings = Readonly<Record<string, unknown>>;

/** Sets a value, or with none removes it. */
export interface Edit {
  readonly path: JsonPath;
  readonly value?: unknown;
}

const UNTOUCHED = 'Mend it, and run this again. Nothing was changed.';

const isToml = ({ file }: Source): boolean => file.endsWith('.toml');

const withoutMark = (text: string): string => text.replace(/^\uFEFF/, '');

export const valueAt = (value: unknown, path: JsonPath): unknown =>
  path.reduce<unknown>((at, key) => (typeof at === 'object' && at ? (at as Settings)[key] : undefined), value);

function readJson({ file, text }: Source): Parsed<Settings> {
  if (!text.trim()) return Either.right({});
  const [body, errors] = [withoutMark(text), [] as ParseError[]];
  // Only nesting deeper than the stack makes the parser throw.
  const value: unknown = Either.try(() => parseTree(body, errors, { allowTrailingComma: true })).pipe(
    Either.map((tree) => tree && getNodeValue(tree)),
    Either.getOrNull,
  );
  const [first] = errors;
  if (first) {
    // It quotes nothing of the file, which may hold keys.
    const reason = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    const problems = new Problems(file);
    problems.add(
      body.slice(0, first.offset).split('\n').length,
      `This is not JSON: ${reason.toLowerCase()}.`,
      UNTOUCHED,
    );
    return problems.or({});
  }
  return isTable(value)
    ? Either.right(value)
    : Either.left([issue('invalid_input', `${file} holds no JSON object.`, UNTOUCHED)]);
}

/** An agent's settings, in TOML or JSON as the name says. An empty text has none. */
export const readSettingsFile = (source: Source): Parsed<Settings> =>
  isToml(source) ? readToml(source) : readJson(source);

/** What an agent's own parser stumbles on in a file that Assay can read. It then passes over the whole file. */
export function stumblingBlock(source: Source, agent: HookAgent): string | null {
  if (isToml(source)) return null;
  if (agent === 'codex' && withoutMark(source.text) !== source.text) return 'a byte order mark';
  const isPlain = !source.text.trim() || Either.isRight(Either.try(() => JSON.parse(withoutMark(source.text))));
  return isPlain ? null : 'comments or trailing commas';
}

/** Settings of the user's that stand where an edit needs a table or a list. */
function obstacles({ file }: Source, settings: Settings, { path, value }: Edit): ReadonlyArray<Issue> {
  if (value === undefined) return [];
  return path.flatMap((key, depth) => {
    const above = path.slice(0, depth);
    const found = valueAt(settings, above);
    const [fits, kind] =
      typeof key === 'number' ? [Array.isArray(found), 'a list'] : [isTable(found), 'a table of keys'];
    return fits || found === undefined
      ? []
      : [issue('invalid_input', `${file}: "${above.join('.')}" should be ${kind}.`, UNTOUCHED)];
  });
}

const editToml = (text: string, { path, value }: Edit): string =>
  value === undefined ? withoutToml(text, path) : withToml(text, path, value);

const editJson = (text: string, { path, value }: Edit): string =>
  value === undefined ? withoutJson(text, path) : withJson(text.trim() ? text : '{}\n', path, value);

function edit(source: Source, change: Edit): Parsed<Source> {
  return Either.gen(function* () {
    const settings = yield* readSettingsFile(source);
    if (JSON.stringify(valueAt(settings, change.path)) === JSON.stringify(change.value)) return source;
    const inTheWay = obstacles(source, settings, change);
    if (inTheWay.length) return yield* Either.left(inTheWay);
    const body = withoutMark(source.text);
    const mark = source.text.slice(0, source.text.length - body.length);
    const message = `${source.file} is written in a way that Assay cannot edit safely, at "${change.path.join('.')}".`;
    return yield* Either.try(() => ({
      ...source,
      text: mark + (isToml(source) ? editToml : editJson)(body, change),
    })).pipe(
      Either.filterOrLeft(
        (after) => Either.isRight(readSettingsFile(after)),
        () => null,
      ),
      Either.mapLeft(() => [issue('invalid_input', message, 'Make that change by hand. Nothing was changed.')]),
    );
  });
}

/** The text after each edit in turn. All else stays as it was written. */
export const edited = (source: Source, edits: ReadonlyArray<Edit>): Parsed<string> =>
  edits
    .reduce<Parsed<Source>>((sofar, change) => Either.flatMap(sofar, (now) => edit(now, change)), Either.right(source))
    .pipe(Either.map(({ text }) => text));
