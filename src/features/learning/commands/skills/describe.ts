import { arg } from '../../../../commands/frame/command.ts';
import { barred, cell, columns, listed, paragraphs } from '../../../../commands/render/table.ts';
import { timeOf } from '../../../../core/dossier/journal.ts';
import type { Injection } from '../../model/runtime-skill/injection.ts';
import type { SkillRow } from '../../model/skill/views.ts';
import type { SkillDetail } from '../../operations/skill/skills.ts';

export const SKILL_ARG = { id: arg.required("A skill's ID, the start of it, or its name") };

export const standingOf = ({ status, candidate, merged_into }: SkillRow): string => {
  if (merged_into) return `merged into ${merged_into}`;
  return status === 'active' && candidate ? `active, version ${candidate} waits` : status;
};

const facts = (rows: Readonly<Record<string, string | null | undefined>>): string =>
  columns(
    Object.entries(rows).flatMap(([label, value]) => (value ? [[label, cell(value, 1100)]] : [])),
    '  ',
  );

export function describeSkill(skill: SkillDetail): string {
  const { id, name, version, feedback, provenance, citations, scripts, body } = skill;
  const about = facts({
    When: skill.description,
    Status: `${standingOf(skill)} (${skill.trust})`,
    Kind: `${skill.kind}, for ${skill.project ?? 'all projects'}`,
    Feedback: `${feedback.positive} positive, ${feedback.negative} negative`,
    Origin: skill.origin,
    Merges: skill.merges.join(', '),
    Source: provenance && `${provenance.source}, ${provenance.path}`,
    Commit: provenance?.commit,
    Hash: provenance?.content_hash,
    Licence: provenance && (provenance.license ?? 'none found'),
    Scripts: skill.scripts_held ? 'not yet admitted' : null,
  });
  return paragraphs(
    `${id}  ${cell(name)}  version ${version}\n${about}`,
    listed(
      'Steps:',
      skill.steps.map((step) => cell(step, 500)),
    ),
    listed(
      'Evidence:',
      citations.map(({ role, source, quote }) => `${role} (${cell(source)}): ${cell(quote, 500)}`),
    ),
    body && `Text:\n${barred(body)}`,
    ...scripts.map(({ path, content }) => `${cell(path, 700)}:\n${barred(content)}`),
  );
}

export const describeInjection = ({ id, name, status, at, trace, agent, work, basis, ratings }: Injection): string =>
  paragraphs(
    `${id}  ${cell(name)}\n${facts({ Status: status, Injected: `${timeOf(at)}, for ${agent}`, Trace: trace, Work: work })}`,
    listed(
      'Basis:',
      basis.map((each) => `${each.kind} ${cell(each.id)}`),
    ),
    listed(
      'Ratings:',
      ratings.map(({ outcome, target }) => `${outcome}, for ${target}`),
    ),
  );
