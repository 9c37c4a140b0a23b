import * as Either from 'effect/Either';
import { isRecord } from 'effect/Predicate';
import * as Schema from 'effect/Schema';
import { visit } from 'jsonc-parser';
import { allParsed, type Parsed, Problems, quote, type Source } from '../../../../core/documents/source.ts';
import { issue } from '../../../../core/issue.ts';
import { oneLine, plain, plural } from '../../../../core/text.ts';
import { unfenced } from '../../../../core/work/answers.ts';
import {
  type FeatureField,
  featureField,
  featureTypo,
  onlyDescribes,
  planField,
  planTypo,
  type Written,
  type WrittenPlan,
} from './fields.ts';
import { MOST_FEATURES, shown, tooManyFeatures } from './graph.ts';

const isBlank = (value: unknown): boolean => [value].flat().every((each) => (each ?? '') === '');

/** The keys of a JSON plan that have no effect. Other tools add their own, so only a misspelt one is refused. */
class UnknownKeys {
  readonly #seen = new Map<string, { readonly place: string; readonly advice: string; times: number }>();

  /** `meant` is the key that it is a typo for. */
  skip(key: string, value: unknown, place: string, meant?: string): Parsed<ReadonlyArray<never>> {
    if (isBlank(value)) return Either.right([]);
    const advice = meant ? `Did you mean "${meant}"?` : '';
    if (meant && !onlyDescribes(meant)) {
      return Either.left([issue('invalid_input', `${place}: The key ${quote(key)} is not known.`, advice)]);
    }
    const seen = this.#seen.get(key) ?? { place, advice, times: 0 };
    this.#seen.set(key, { ...seen, times: seen.times + 1 });
    return Either.right([]);
  }

  get sentences(): ReadonlyArray<string> {
    return Array.from(this.#seen, ([key, { place, advice, times }]) => {
      const more = times > 1 ? `, here or in ${plural(times - 1, 'other place')}` : '';
      return `${place}: The key ${quote(key)} is not read${more}. ${advice}`.trim();
    });
  }
}

/** `JSON.parse` keeps only the last value of a key. */
function repeatedKeys({ file, text }: Source): Parsed<null> {
  const json = unfenced(text);
  const linesAbove = text.slice(0, text.indexOf(json)).split('\n').length;
  const problems = new Problems(file);
  const open: Array<Set<string>> = [];
  // Nesting that is deep enough to overflow the stack holds nothing that is read.
  Either.try(() =>
    visit(json, {
      onObjectBegin: () => void open.push(new Set()),
      onObjectEnd: () => void open.pop(),
      onObjectProperty: (key, _offset, _length, line) => {
        if (open.at(-1)?.has(key) && !/^(?:\/\/|[_$#]?comment$)/.test(key))
          problems.add(linesAbove + line, `The key ${quote(key)} is given twice.`, 'Keep one, with a list if need be.');
        open.at(-1)?.add(key);
      },
    }),
  );
  return problems.or(null);
}

const Scalar = Schema.NullishOr(Schema.Union(Schema.String, Schema.Number, Schema.Boolean));
const isTexts = Schema.is(Schema.Union(Scalar, Schema.Array(Scalar)));

/** Within `verification`, these mean what they do in a feature. Its `name` or `status` is about something else. */
const OF_A_CHECK: ReadonlyArray<FeatureField> = ['commands', 'manual_checks', 'expected', 'cwd', 'timeout'];

/** What a campaign's own `features.json` adds to the plan. */
const RECORDS = ['checkpoint', 'blocked_history', 'archived_contract'];

type Fields = Readonly<Record<string, unknown>>;

const refuse = (message: string, hint: string): Parsed<never> => Either.left([issue('invalid_input', message, hint)]);
const flat = <A>(lists: ReadonlyArray<Parsed<ReadonlyArray<A>>>): Parsed<ReadonlyArray<A>> =>
  Either.map(allParsed(lists), (values) => values.flat());

/** A Markdown plan may open with a bracket too, as `[ ] Name` and links do. */
export const isJson = (text: string): boolean => /^(?:\{|\/[/*]|\[\s*(?:[{["]|\]?$))/.test(unfenced(text));

function parseJson({ file, text }: Source): Parsed<unknown> {
  const json = unfenced(text);
  return Either.orElse(
    Either.try((): unknown => JSON.parse(json)),
    (error) => {
      const cause = error instanceof Error ? error.message : String(error);
      const position = /at position (\d+)/.exec(cause)?.[1];
      const line = position ? `:${text.slice(0, text.indexOf(json) + Number(position)).split('\n').length}` : '';
      return refuse(
        `${file}${line}: This is not valid JSON: ${oneLine(plain(cause.replace(/(?: in JSON)? at position.*| is not valid JSON$/, '')))}.`,
        'JSON wants straight double quotes and closed brackets, and allows no comment and no comma after the last item.',
      );
    },
  );
}

function written<Field extends string>(
  field: Field,
  key: string,
  value: unknown,
  place: string,
): Parsed<ReadonlyArray<Written<Field>>> {
  if (!isTexts(value))
    return refuse(`${place}: ${key} holds an object or a nested list.`, 'Give text, or a list of texts.');
  const unit = field === 'timeout' ? (/(?:ms|seconds)$/i.exec(key)?.[0] ?? '') : '';
  const texts = [value].flat().flatMap((item) => (item === null || item === undefined ? [] : String(item).trim()));
  return Either.right(
    texts.filter(Boolean).map((text) => ({ field, text: /\d$/.test(text) ? text + unit : text, place })),
  );
}

function checksIn(check: unknown, key: string, place: string, unknown: UnknownKeys): Parsed<ReadonlyArray<Written>> {
  if (!isRecord(check)) return written(featureField(key) ?? 'verification', key, check, place);
  return flat(
    Object.entries(check).map(([inner, value]) => {
      const field = featureField(inner);
      if (field && OF_A_CHECK.includes(field)) return written(field, `${key}.${inner}`, value, place);
      return unknown.skip(`${key}.${inner}`, value, place, featureTypo(inner));
    }),
  );
}

function valuesUnder(key: string, value: unknown, place: string, unknown: UnknownKeys): Parsed<ReadonlyArray<Written>> {
  const field = featureField(key);
  if (field === 'verification' || field === 'commands' || key === 'execution_context') {
    return flat([value].flat().map((check) => checksIn(check, key, place, unknown)));
  }
  if (key === 'scope' && isRecord(value)) {
    return flat<Written>(
      Object.entries(value).map(([side, texts]) =>
        side === 'in' || side === 'out'
          ? written(`scope_${side}`, `scope.${side}`, texts, place)
          : unknown.skip(`scope.${side}`, texts, place),
      ),
    );
  }
  if (RECORDS.includes(key) || (key === 'passes' && typeof value === 'boolean')) return Either.right([]);
  // Other tools keep records of their own under keys such as `review` and `summary`.
  const isForeign = !isTexts(value) && field !== key && field !== 'dependencies' && field !== 'claims';
  return field && !isForeign ? written(field, key, value, place) : unknown.skip(key, value, place, featureTypo(key));
}

function valuesOf(feature: Fields, place: string, unknown: UnknownKeys): Parsed<ReadonlyArray<Written>> {
  const values = flat(Object.entries(feature).map(([key, value]) => valuesUnder(key, value, place, unknown)));
  return Either.map(values, (found) =>
    feature.passes === true && !found.some(({ field }) => field === 'status')
      ? [...found, { field: 'status', text: 'done', place }]
      : found,
  );
}

/** The values of a feature that a program hands in. No other tool has had it, so any unknown key is a mistake. */
export function readJsonFeature(feature: Fields, place: string): Parsed<ReadonlyArray<Written>> {
  const unknown = new UnknownKeys();
  return Either.flatMap(valuesOf(feature, place, unknown), (values) =>
    unknown.sentences.length ? refuse(unknown.sentences.join(' '), 'Leave it out.') : Either.right(values),
  );
}

function featureAt(
  feature: unknown,
  index: number,
  file: string,
  unknown: UnknownKeys,
): Parsed<ReadonlyArray<Written>> {
  const position = `${file}, feature ${index + 1}`;
  if (!isRecord(feature))
    return refuse(`${position}: This is not an object.`, 'Write it as {"name": …, "verification": …}.');
  const { id, name = feature.title } = feature;
  const named = typeof name === 'string' ? `${position} (${quote(name)})` : position;
  return valuesOf(feature, typeof id === 'string' && id !== '' ? `${file}, ${shown(id)}` : named, unknown);
}

export function readJsonPlan(source: Source): Parsed<WrittenPlan> {
  const { file } = source;
  return Either.flatMap(parseJson(source), (json) => {
    const plan = isRecord(json) ? json : { features: json };
    if (!Array.isArray(plan.features)) {
      return refuse(`${file} has no list of features.`, 'Write it as {"features": [{"name": …, "verification": …}]}.');
    }
    if (plan.features.length > MOST_FEATURES) return Either.left([tooManyFeatures()]);
    const unknown = new UnknownKeys();
    const settings = Object.entries(plan).flatMap(([key, value]) => {
      const field = planField(key);
      if (key === 'features' || key === '$schema') return [];
      return [field ? written(field, key, value, file) : unknown.skip(key, value, file, planTypo(key))];
    });
    const features = plan.features.map((feature, index) => featureAt(feature, index, file, unknown));
    return Either.flatMap(allParsed<unknown>([repeatedKeys(source), ...settings, ...features]), () =>
      Either.all({ settings: flat(settings), features: Either.all(features), unread: Either.right(unknown.sentences) }),
    );
  });
}
