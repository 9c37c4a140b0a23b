import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import type { Parsed } from '../../../../core/documents/source.ts';
import { type Issue, issue } from '../../../../core/issue.ts';
import { describeParseError } from '../../../../core/ledger/format.ts';
import { Strings } from '../../../../core/primitives.ts';
import { redact } from '../../../../core/redact.ts';
import { oneLine } from '../../../../core/text.ts';
import { dangersIn } from '../dangers.ts';
import { SourceQuote, singleSpaced } from '../sources.ts';

export const SKILL_LIMITS = {
  nameChars: 100,
  descriptionChars: 1024,
  steps: 12,
  stepChars: 400,
  scripts: 32,
  /** Of a script, and of a Markdown file. */
  fileBytes: 128 * 1024,
} as const;

/** Any file that goes with a skill. Assay stores it, and never runs it. */
export const Script = Schema.Struct({ path: Schema.String, content: Schema.String });
export type Script = typeof Script.Type;

/** A skill as it is offered. `checkDraft` says whether it may be stored. */
export const SkillDraft = Schema.Struct({
  name: Schema.String,
  /** When to use it. */
  description: Schema.String,
  steps: Strings,
  scripts: Schema.optional(Schema.Array(Script)),
});
export type SkillDraft = typeof SkillDraft.Type;

/** Where a skill was read from. `commit` is `null` unless a commit holds that very text. */
export const Provenance = Schema.Struct({
  source: Schema.String,
  path: Schema.String,
  commit: Schema.NullOr(Schema.String),
  content_hash: Schema.String,
  license: Schema.NullOr(Schema.String),
});
export type Provenance = typeof Provenance.Type;

/** One version's text. It is stored as JSON, so a later release may only add optional fields. */
export const SkillContent = Schema.Struct({
  ...SkillDraft.fields,
  scripts: Schema.Array(Script),
  /** The Markdown from which the steps were chosen, if they were. */
  body: Schema.NullOr(Schema.String),
  citations: Schema.Array(SourceQuote),
  provenance: Schema.NullOr(Provenance),
});
export type SkillContent = typeof SkillContent.Type;

/** No part starts with a dot, so none climbs out of the folder or is one of git's or an agent's own files. */
const PATH_PART = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. @+-]{0,79}$/u;
const PATH_PARTS = 8;

type CheckedDraft = SkillDraft & { readonly scripts: ReadonlyArray<Script> };

function sizeIssues({ name, description, steps, scripts }: CheckedDraft): ReadonlyArray<Issue> {
  const within = (what: string, size: number, least: number, most: number, unit: string): ReadonlyArray<Issue> => {
    if (size < least) return [issue('invalid_input', `${what} is empty.`, 'Fill it in.')];
    return size > most ? [issue('limit_exceeded', `${what} has more than ${most} ${unit}.`, 'Shorten it.')] : [];
  };
  return [
    within('The name', name.length, 1, SKILL_LIMITS.nameChars, 'characters'),
    within('The description', description.length, 1, SKILL_LIMITS.descriptionChars, 'characters'),
    within('The list of steps', steps.length, 1, SKILL_LIMITS.steps, 'steps'),
    within('The list of scripts', scripts.length, 0, SKILL_LIMITS.scripts, 'files'),
    ...steps.map((step, at) => within(`Step ${at + 1}`, step.length, 1, SKILL_LIMITS.stepChars, 'characters')),
    ...scripts.map(({ content }, at) =>
      within(`Script ${at + 1}`, new TextEncoder().encode(content).length, 0, SKILL_LIMITS.fileBytes, 'bytes'),
    ),
  ].flat();
}

function pathIssues(scripts: ReadonlyArray<Script>, secrets: ReadonlyArray<string>): ReadonlyArray<Issue> {
  // Some disks tell neither case nor the forms of an accent apart.
  const taken = ['SKILL.md', ...scripts.map(({ path }) => path)].map((path) => `${path.normalize().toLowerCase()}/`);
  return scripts.flatMap(({ path }, at) => {
    const [parts, own] = [path.split('/'), taken[at + 1] ?? ''];
    const shown = JSON.stringify(oneLine(redact(path, secrets)));
    if (parts.length > PATH_PARTS || !parts.every((part) => PATH_PART.test(part)))
      return [issue('invalid_input', `A script cannot be at ${shown}.`, 'Use a plain path such as scripts/check.sh.')];
    const collides = taken.slice(0, at + 1).some((other) => other.startsWith(own) || own.startsWith(other));
    return collides ? [issue('invalid_input', `${shown} collides with another file.`, 'Rename one of them.')] : [];
  });
}

/** Why a text may not be stored as advice. The messages do not repeat it. */
export function textIssues(what: string, text: string, secrets: ReadonlyArray<string>): ReadonlyArray<Issue> {
  const dangers = dangersIn(text);
  const hasSecret = (part: string): boolean => redact(part, secrets) !== part;
  const where = (isAtFault: (line: string) => boolean): string => {
    const at = text.includes('\n') ? text.split('\n').findIndex(isAtFault) : -1;
    return at < 0 ? what : `${what}, line ${at + 1},`;
  };
  return [
    hasSecret(text) &&
      issue('invalid_input', `${where(hasSecret)} holds what looks like a secret.`, 'Name a variable in its place.'),
    dangers.length > 0 &&
      issue(
        'invalid_input',
        `${where((line) => dangersIn(line).length > 0)} holds dangerous advice (${dangers.join(', ')}).`,
        'Take that part out.',
      ),
  ].filter((each) => each !== false);
}

/** The draft, tidied, or all that is wrong with it. Scripts are read as text, and never run. */
export function checkDraft(offered: unknown, secrets: ReadonlyArray<string>): Parsed<CheckedDraft> {
  const decoded = Schema.decodeUnknownEither(SkillDraft)(offered);
  if (Either.isLeft(decoded)) {
    const message = `This is not a skill: ${oneLine(redact(describeParseError(decoded.left), secrets))}`;
    return Either.left([issue('invalid_input', message, 'Give a name, a description and steps.')]);
  }
  const { name, description, steps, scripts = [] } = decoded.right;
  const draft = {
    name: singleSpaced(name),
    description: singleSpaced(description),
    steps: steps.map(singleSpaced),
    scripts,
  };
  const malformed = sizeIssues(draft);
  const misplaced = malformed.length ? malformed : pathIssues(scripts, secrets);
  if (misplaced.length) return Either.left(misplaced);
  const unsafe = [
    ...textIssues('The skill', [draft.name, draft.description, ...draft.steps].join('\n'), secrets),
    ...scripts.flatMap(({ path, content }) => textIssues(redact(path, secrets), content, secrets)),
    ...scripts.flatMap(({ path }) => textIssues("A script's path", path, secrets)),
  ];
  return unsafe.length ? Either.left(unsafe) : Either.right(draft);
}
