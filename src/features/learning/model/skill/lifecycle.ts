import * as Either from 'effect/Either';
import type { Parsed } from '../../../../core/documents/source.ts';
import { type IssueCode, issue } from '../../../../core/issue.ts';
import { ratingKey } from '../knowledge/origins.ts';
import type { SkillEvent, SkillOutcome, Withdrawal } from './events.ts';
import { isActive, leadingVersion, type Skill, type Skills, statusOf } from './state.ts';

const FAILURES_TO_SUPPRESS = 3;

/** No events, if the skill already is as it was asked to be. */
export type Decision = Parsed<ReadonlyArray<SkillEvent>>;

const refuse = (code: IssueCode, message: string, hint: string): Decision => Either.left([issue(code, message, hint)]);

function publish({ byId }: Skills, { id, versions }: Skill, number: number, note: string | null): Decision {
  const version = versions[number - 1];
  if (!version) return refuse('not_found', `${id} has no version ${number}.`, `See \`assay skills history ${id}\`.`);
  if (version.scriptsHeld) {
    const which = `${id} --version ${number}`;
    return refuse(
      'approval_needed',
      `Version ${number} of ${id} has a new or changed script.`,
      `Read it with \`assay skills show ${which}\`, then run \`assay skills admit ${which} --allow-scripts\`.`,
    );
  }
  // Going back to a version does not merge again what a person has brought back since.
  const replaces = version.wasPublished ? [] : version.merges.filter((other) => byId.get(other)?.withdrawn === null);
  return Either.right([{ type: 'skill_published', data: { id, version: number, replaces, note } }]);
}

export function promote(skills: Skills, skill: Skill, note: string | null): Decision {
  if (skill.candidate !== null) return publish(skills, skill, skill.candidate, note);
  if (isActive(skill)) return Either.right([]);
  const hint = `\`assay skills restore ${skill.id}\` puts it in use.`;
  return refuse('invalid_input', `${skill.id} is ${statusOf(skill)}, and has no candidate.`, hint);
}

export function restore(skills: Skills, skill: Skill, version: number | undefined, note: string | null): Decision {
  if (statusOf(skill) !== 'candidate' || version !== undefined)
    return publish(skills, skill, version ?? leadingVersion(skill), note);
  return refuse('invalid_input', `${skill.id} was never in use.`, `Run \`assay skills promote ${skill.id}\`.`);
}

export function withdraw(skill: Skill, as: Withdrawal, note: string | null): Decision {
  const { id } = skill;
  if (statusOf(skill) === as) return Either.right([]);
  if (as === 'rejected' && skill.candidate === null)
    return refuse('invalid_input', `${id} has no candidate.`, `\`assay skills disable ${id}\` takes it out of use.`);
  return Either.right([{ type: 'skill_withdrawn', data: { id, as, note } }]);
}

export function admitScripts({ id, versions }: Skill, version = versions.length): Decision {
  const held = versions[version - 1]?.scriptsHeld;
  if (held === undefined)
    return refuse('not_found', `${id} has no version ${version}.`, `See \`assay skills history ${id}\`.`);
  return Either.right(held ? [{ type: 'skill_scripts_admitted', data: { id, version } }] : []);
}

/** Only a skill in use is rated. */
export function rate(
  { byId, rated }: Skills,
  ids: ReadonlyArray<string>,
  outcome: SkillOutcome,
  origin: string | null,
): ReadonlyArray<SkillEvent> {
  return [...new Set(ids)].flatMap((id): ReadonlyArray<SkillEvent> => {
    const skill = byId.get(id);
    if (!skill || !isActive(skill) || (origin && rated.has(ratingKey(id, outcome, origin)))) return [];
    const suppresses = outcome === 'negative' && skill.ratings.failuresInARow + 1 >= FAILURES_TO_SUPPRESS;
    return [{ type: 'skill_rated', data: { id, outcome, origin, suppresses } }];
  });
}
