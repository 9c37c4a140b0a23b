import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import { some } from '../../../../core/text.ts';
import type { Program } from '../../../../engine/program.ts';
import { Project } from '../../../../services/project.ts';
import { SKILLS } from '../../model/skill/collection.ts';
import type { SkillEvent } from '../../model/skill/events.ts';
import type { Desk } from '../../model/skill/proposal.ts';
import type { Skipped } from '../../model/skill/seed-files.ts';
import { type Sown, sow } from '../../model/skill/seeding.ts';
import type { Decided } from '../knowledge/collection.ts';
import { decideIn } from '../knowledge/decide.ts';
import { DEFAULT_SEED_SOURCE, isGitUrl, openSeedSource } from './seed-source.ts';
import { type SeedChoice, surveySeeds } from './seed-survey.ts';

export interface SeedOptions extends SeedChoice {
  /** A folder or a git URL. Without it, the agency-agents repository is cloned. */
  readonly source?: string | undefined;
  /** Where a relative folder starts. By default, the checkout. */
  readonly cwd?: string;
  readonly activate?: boolean;
  readonly dryRun?: boolean;
}

export interface Seeded {
  readonly source: string;
  readonly skills: ReadonlyArray<Sown>;
  readonly skipped: ReadonlyArray<Skipped>;
}

export const seedSkills = (options: SeedOptions = {}): Program<Seeded> =>
  Effect.gen(function* () {
    const { source = DEFAULT_SEED_SOURCE, cwd, category, activate = false, dryRun = false } = options;
    const opened = yield* openSeedSource(isGitUrl(source) ? source : resolve(cwd ?? (yield* Project).checkout, source));
    const { seeds, skipped } = yield* surveySeeds(opened, options);
    if (!seeds.length) {
      const reasons = skipped.length
        ? ` Skipped: ${some(skipped.map(({ path, reason }) => `${path} (${reason})`))}.`
        : '';
      return yield* failure(
        'not_found',
        `There is no skill in ${opened.name}${category ? ` under a folder called ${category}` : ''}.${reasons}`,
        'A skill is a Markdown file with `name` and `description` in its front matter.',
      );
    }
    const decide = (desk: Desk): Decided<SkillEvent, ReadonlyArray<Sown>> => {
      const all = seeds.map((seed) => sow(desk, seed, activate));
      return { events: all.flatMap(({ events }) => events), result: all.map(({ sown }) => sown) };
    };
    return { source: opened.name, skills: yield* decideIn(SKILLS, decide, { dryRun }), skipped };
  }).pipe(Effect.scoped);
