import { basename, join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { digest } from '../../../../core/digest.ts';
import { failure } from '../../../../core/errors.ts';
import { oneLine } from '../../../../core/text.ts';
import { orRefuse, type Program, refuseIf } from '../../../../engine/program.ts';
import { secretsFor } from '../../../../engine/room/carry.ts';
import { masked } from '../../../../engine/secrets.ts';
import { Files } from '../../../../services/files.ts';
import { checkDraft, textIssues } from '../../model/skill/check.ts';
import { SKILL_LIMITS, type SkillContent } from '../../model/skill/draft.ts';
import { readSkillFile, withLineFeeds } from '../../model/skill/front-matter.ts';
import { stepsIn } from '../../model/skill/steps.ts';
import { readTextFile, refuseLinkedPath, yamlReader } from './reading.ts';

const UNREADABLE = {
  link: ['invalid_input', 'is a symbolic link', 'Put a copy in its place.'],
  too_large: ['limit_exceeded', `is larger than ${SKILL_LIMITS.fileBytes / 1024} KiB`, 'Shorten it, or take it out.'],
  not_utf8: ['invalid_input', 'is not UTF-8 text', 'Save it as UTF-8, or take it out.'],
} as const;

const isHidden = (path: string): boolean => /(?:^|\/)(?:\.|__pycache__\/)/.test(path);

/** A user's `SKILL.md` and the files beside it, held to the rules for a model's draft. */
export const readOwnSkill = (folder: string): Program<SkillContent> =>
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
