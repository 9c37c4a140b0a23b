import { basename, join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { digest } from '../../../core/digest.ts';
import { decodeSource } from '../../../core/documents/source.ts';
import { failure } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { foldersOf } from '../../../core/tree.ts';
import { secretsFor } from '../../../engine/privacy/mask.ts';
import { orRefuse, type Program, refuseIf } from '../../../engine/program.ts';
import { masked } from '../../../engine/secrets.ts';
import { type FileInfo, Files } from '../../../services/files.ts';
import { Home } from '../../../services/home.ts';
import { SKILLS, skillId } from '../model/skill/decide.ts';
import { checkDraft, SKILL_LIMITS, type SkillContent, textIssues } from '../model/skill/draft.ts';
import { findSkill, rowOf } from '../model/skill/ledger.ts';
import { type ReadYamlText, readSkillFile, stepsIn, withLineFeeds } from '../model/skill/parse.ts';
import { change } from './collection.ts';
import type { SkillChange } from './skills.ts';

/** Loaded when it is needed, so that no other command pays for it. */
export const yamlReader: Effect.Effect<ReadYamlText> = Effect.map(
  Effect.promise(() => import('yaml')),
  ({ parseDocument, isMap }) =>
    (entry) => {
      const { contents, errors, warnings } = parseDocument(entry, { schema: 'failsafe' });
      if (errors.length || warnings.length || !isMap(contents)) return null;
      const value: unknown = contents.get(contents.items[0]?.key);
      return typeof value === 'string' ? value : null;
    },
);

interface TextFile {
  readonly bytes: Uint8Array;
  readonly text: string;
}

/** A file's text, or why it has none that a skill may hold. */
export const readTextFile = (
  path: string,
  info: FileInfo | null | undefined,
): Program<Either.Either<TextFile, 'link' | 'too_large' | 'not_utf8'>> =>
  Effect.gen(function* () {
    if (info?.kind === 'link') return Either.left('link' as const);
    if (info && info.sizeBytes > SKILL_LIMITS.fileBytes) return Either.left('too_large' as const);
    const bytes = (yield* (yield* Files).read(path, SKILL_LIMITS.fileBytes)) ?? new Uint8Array();
    return Either.mapBoth(decodeSource(path, bytes), {
      onLeft: () => 'not_utf8' as const,
      onRight: ({ text }) => ({ bytes, text }),
    });
  });

/** Fails if any part of an absolute path is a link. Gives what is at the path. */
export const refuseLinkedPath = (path: string): Program<FileInfo | null> =>
  Effect.gen(function* () {
    const parts = [path, ...foldersOf(path).toReversed()].filter(Boolean);
    const found = yield* (yield* Files).inspect(parts);
    const link = parts.find((_, at) => found[at]?.kind === 'link');
    if (link) return yield* failure('invalid_input', `${link} is a symbolic link.`, 'Give the path that it leads to.');
    return found[0] ?? null;
  });

const UNREADABLE = {
  link: ['invalid_input', 'is a symbolic link', 'Put a copy in its place.'],
  too_large: ['limit_exceeded', `is larger than ${SKILL_LIMITS.fileBytes / 1024} KiB`, 'Shorten it, or take it out.'],
  not_utf8: ['invalid_input', 'is not UTF-8 text', 'Save it as UTF-8, or take it out.'],
} as const;

const isHidden = (path: string): boolean => /(?:^|\/)(?:\.|__pycache__\/)/.test(path);

/** A user's `SKILL.md` and the files beside it, held to the rules for a model's draft. */
const readOwnSkill = (folder: string): Program<SkillContent> =>
  Effect.gen(function* () {
    const [files, secrets] = [yield* Files, yield* secretsFor(null)];
    yield* refuseLinkedPath(folder);
    if (!(yield* files.children(folder)).includes('SKILL.md'))
      return yield* failure('not_found', `There is no SKILL.md in ${folder}.`, "Give a skill's folder, or its ID.");
    const paths = (yield* files.list(folder)).filter((path) => !isHidden(path));
    if (paths.length > SKILL_LIMITS.scripts + 1) {
      const message = `${folder} has more than ${SKILL_LIMITS.scripts} files beside SKILL.md.`;
      return yield* failure('limit_exceeded', message, 'Take out those that the skill does not need.');
    }
    const infos = yield* files.inspect(paths.map((path) => join(folder, path)));
    const texts = yield* Effect.forEach(paths, (path, at) =>
      Effect.flatMap(readTextFile(join(folder, path), infos[at]), (file) =>
        Either.mapBoth(file, {
          onRight: ({ text }) => ({ path, content: withLineFeeds(text) }),
          onLeft: (reason) => {
            const [code, what, hint] = UNREADABLE[reason];
            return failure(code, `${join(folder, path)} ${what}.`, hint);
          },
        }),
      ),
    );

    const whole = texts.find(({ path }) => path === 'SKILL.md')?.content ?? '';
    const file = readSkillFile(whole, yield* yamlReader);
    if (!file) {
      const hint = 'Begin it with `name:` and `description:` between two lines of `---`.';
      return yield* failure('invalid_input', `${join(folder, 'SKILL.md')} has no front matter.`, hint);
    }
    yield* refuseIf(textIssues('SKILL.md', whole, secrets));
    const { description, body, license } = file;
    const chosen = stepsIn(body);
    const steps = chosen.length ? chosen : [oneLine(description, SKILL_LIMITS.stepChars)];
    const scripts = texts.filter(({ path }) => path !== 'SKILL.md');
    const draft = yield* orRefuse(
      checkDraft({ name: file.name || basename(folder), description, steps, scripts }, secrets),
    );
    const provenance = {
      source: yield* masked(folder),
      path: 'SKILL.md',
      commit: null,
      content_hash: digest(whole),
      license: oneLine(license) || null,
    };
    return { ...draft, body, citations: [], provenance };
  });

export interface AdmitOptions {
  readonly allowScripts?: boolean;
  /** For this repository alone. */
  readonly here?: boolean;
  readonly dryRun?: boolean;
}

/** Copies a user's own skill, from a folder at an absolute path, as a candidate. */
export const admitSkillFolder = (
  folder: string,
  { allowScripts = false, here = false, dryRun = false }: AdmitOptions = {},
): Program<SkillChange & { readonly scripts_held: boolean }> =>
  Effect.gen(function* () {
    const project = here ? (yield* Home).project : null;
    if (here && project === null)
      return yield* failure('usage', 'This is not a repository.', 'Run it in one, or leave out --here.');
    const content = yield* readOwnSkill(folder);
    const id = skillId('learned', folder, project);

    const after = yield* change(SKILLS, { kind: 'import', id, project, content, allowScripts }, { dryRun });
    const skill = yield* orRefuse(findSkill(after, id));
    return {
      // The row has the name of the version in use, which this one may change.
      skill: { ...rowOf(skill, after.text), name: content.name },
      changed: after.added.length > 0,
      scripts_held: skill.versions.some(({ version, scriptsHeld }) => scriptsHeld && version === skill.candidate),
    };
  });
