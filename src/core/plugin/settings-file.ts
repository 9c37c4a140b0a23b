import * as Either from 'effect/Either';
import { Problems } from '../documents/problems.ts';
import type { Parsed, Source } from '../documents/source.ts';
import { readToml } from '../documents/toml.ts';
import { isTable } from '../hook/settings.ts';
import type { HookAgent } from '../hook/tool-call.ts';
import { type Issue, issue } from '../issue.ts';
import { oneLine } from '../text.ts';
import { type JsonPath, strictJson, withJson, withoutJson } from './json-edit.ts';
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
  const strict = strictJson(withoutMark(text));
  const parsed = Either.try((): unknown => (text.trim() ? JSON.parse(strict) : {}));
  if (Either.isRight(parsed) && isTable(parsed.right)) return Either.right(parsed.right);
  if (Either.isRight(parsed)) return Either.left([issue('invalid_input', `${file} holds no JSON object.`, UNTOUCHED)]);
  // What follows the reason quotes the file, which may hold keys.
  const [reason = ''] = (parsed.left as Error).message.split(/ in JSON| after JSON|, (?:\.\.\.)?"/);
  const position = /at position (\d+)/.exec((parsed.left as Error).message)?.[1];
  const message = `is not JSON: ${oneLine(reason)}.`;
  if (!position) return Either.left([issue('invalid_input', `${file} ${message}`, UNTOUCHED)]);
  const problems = new Problems(file);
  problems.add(strict.slice(0, Number(position)).split('\n').length, `This ${message}`, UNTOUCHED);
  return problems.or({});
}

/** An agent's settings, in TOML or JSON as the name says. An empty text has none. */
export const readSettingsFile = (source: Source): Parsed<Settings> =>
  isToml(source) ? readToml(source) : readJson(source);

/** What an agent's own parser stumbles on in a file that Assay can read. It then passes over the whole file. */
export function stumblingBlock(source: Source, agent: HookAgent): string | null {
  if (isToml(source)) return null;
  if (agent === 'codex' && withoutMark(source.text) !== source.text) return 'a byte order mark';
  return strictJson(source.text) === source.text ? null : 'comments or trailing commas';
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
