import * as Either from 'effect/Either';
import { fingerprint } from '../../../../core/digest.ts';
import { type Issue, issue } from '../../../../core/issue.ts';
import type { Decision } from '../../../../core/ledger/decider.ts';
import { type CommandOf, type CommandRules, record, refuse } from '../../../../core/ledger/decider.ts';
import { type Collection, type Deciding, deciderOf, ratingKey, type Texts } from '../collection.ts';
import { ratingScore, type SearchEntry } from '../entry.ts';
import type { Erasure } from '../memory/erasure.ts';
import type { SkillContent } from './draft.ts';
import {
  contentOf,
  evolveSkills,
  isActive,
  leadingVersion,
  NO_SKILLS,
  SKILL_STREAM,
  type Skill,
  type SkillData,
  type SkillEvent,
  type SkillKind,
  type SkillOutcome,
  type SkillSnapshot,
  type Skills,
  statusOf,
  type Withdrawal,
} from './ledger.ts';
import type { SeedContent } from './parse.ts';

const FAILURES_TO_SUPPRESS = 3;

/** No events, if the skill already is as it was asked to be. */
type SkillDecision = Decision<SkillEvent>;

function publish({ byId }: Skills, { id, versions }: Skill, number: number, note: string | null): SkillDecision {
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
  return record({ type: 'skill_published', data: { id, version: number, replaces, note } });
}

function promote(skills: Skills, skill: Skill, note: string | null): SkillDecision {
  if (skill.candidate !== null) return publish(skills, skill, skill.candidate, note);
  if (isActive(skill)) return record();
  const hint = `\`assay skills restore ${skill.id}\` puts it in use.`;
  return refuse('invalid_input', `${skill.id} is ${statusOf(skill)}, and has no candidate.`, hint);
}

function restore(skills: Skills, skill: Skill, version: number | undefined, note: string | null): SkillDecision {
  if (statusOf(skill) !== 'candidate' || version !== undefined)
    return publish(skills, skill, version ?? leadingVersion(skill), note);
  return refuse('invalid_input', `${skill.id} was never in use.`, `Run \`assay skills promote ${skill.id}\`.`);
}

export function withdraw(skill: Skill, as: Withdrawal, note: string | null): SkillDecision {
  const { id } = skill;
  if (statusOf(skill) === as) return record();
  if (as === 'rejected' && skill.candidate === null)
    return refuse('invalid_input', `${id} has no candidate.`, `\`assay skills disable ${id}\` takes it out of use.`);
  return record({ type: 'skill_withdrawn', data: { id, as, note } });
}

function admitScripts({ id, versions }: Skill, version = versions.length): SkillDecision {
  const held = versions[version - 1]?.scriptsHeld;
  if (held === undefined)
    return refuse('not_found', `${id} has no version ${version}.`, `See \`assay skills history ${id}\`.`);
  return Either.right(held ? [{ type: 'skill_scripts_admitted', data: { id, version } }] : []);
}

/** Only a skill in use is rated. */
function rate(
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

export interface SkillProposal {
  readonly content: SkillContent;
  /** An origin gives one skill, once. */
  readonly origin: string;
  readonly project: string | null;
  /** Learned skills of the same scope. The first gets a new version, and the others are merged into it. */
  readonly revises: ReadonlyArray<string>;
}

export interface Proposed {
  /** `known`: this origin or this text was seen before. `off`: nothing is learned here. */
  readonly outcome: 'proposed' | 'known' | 'refused' | 'off';
  readonly id: string | null;
  readonly issues: ReadonlyArray<Issue>;
}

export const skillId = (kind: SkillKind, ...identity: ReadonlyArray<string | null>): string =>
  `${kind === 'seed' ? 'seed' : 'skill'}-${fingerprint(identity).slice(0, 10)}`;

export const substanceOf = (content: SkillContent | null): string | null =>
  content && JSON.stringify([content.name, content.description, content.steps, content.scripts, content.body]);

type Placing = Omit<SkillData<'skill_drafted'>, 'version' | 'content' | 'new_scripts'>;

/** The next version of a skill, or its first. */
function draftVersion(
  { state, text, keep }: Deciding<Skills>,
  placing: Placing,
  content: SkillContent,
): Extract<SkillEvent, { readonly type: 'skill_drafted' }> {
  const admitted = [placing.id, ...placing.merges]
    .flatMap((id) => state.byId.get(id) ?? [])
    .flatMap((skill) =>
      skill.versions.flatMap(({ version, scriptsHeld }) =>
        scriptsHeld ? [] : (contentOf(skill, text, version)?.scripts ?? []),
      ),
    );
  const new_scripts = content.scripts.some(
    (script) => !admitted.some(({ path, content }) => path === script.path && content === script.content),
  );
  const version = (state.byId.get(placing.id)?.versions.length ?? 0) + 1;
  return { type: 'skill_drafted', data: { ...placing, version, content: keep(JSON.stringify(content)), new_scripts } };
}

/** A draft with the name of a learned skill is a revision of it. What a person took out of use stays out. */
export function judgeProposal(
  { state, text }: Pick<SkillSnapshot, 'state' | 'text'>,
  { content, origin, project, revises }: SkillProposal,
): Proposed {
  const known = (id: string): Proposed => ({ outcome: 'known', id, issues: [] });
  const earlier = state.origins.get(origin);
  if (earlier) return known(earlier);

  const peers = [...state.byId.values()].filter((skill) => skill.kind === 'learned' && skill.project === project);
  const issues = revises
    .filter((id) => !peers.some((skill) => skill.id === id && !skill.withdrawn))
    .map((id) =>
      issue('not_found', `${id} cannot be revised.`, 'Revise only candidate or active learned skills of one scope.'),
    );
  if (issues.length) return { outcome: 'refused', id: null, issues };

  const isNamesake = (skill: Skill): boolean =>
    contentOf(skill, text)?.name.toLowerCase() === content.name.toLowerCase();
  const namesakes = peers.filter(isNamesake);
  const [first, ...merges] = [...new Set(revises)];
  const revised = first ? state.byId.get(first) : (namesakes.find(({ withdrawn }) => !withdrawn) ?? namesakes[0]);
  const isRepeat = revised?.versions.some(
    ({ version }) => !merges.length && substanceOf(contentOf(revised, text, version)) === substanceOf(content),
  );
  if (revised && (revised.withdrawn || isRepeat)) return known(revised.id);

  return { outcome: 'proposed', id: revised?.id ?? skillId('learned', origin), issues: [] };
}

function propose(now: Deciding<Skills>, { proposal }: { proposal: SkillProposal }): SkillDecision {
  const [{ outcome, id }, { content, origin, project, revises }] = [judgeProposal(now, proposal), proposal];
  const merges = [...new Set(revises)].slice(1);
  if (!id || outcome !== 'proposed') return record();
  return record(draftVersion(now, { id, kind: 'learned', project, origin, merges }, content));
}

/** A user's own folder gives a candidate, unless the skill has that text already. */
function importOwn(
  now: Deciding<Skills>,
  {
    id,
    project,
    content,
    allowScripts,
  }: Pick<Skill, 'id' | 'project'> & { content: SkillContent; allowScripts: boolean },
): SkillDecision {
  const skill = now.state.byId.get(id);
  if (skill && substanceOf(contentOf(skill, now.text, skill.versions.length)) === substanceOf(content))
    return allowScripts ? admitScripts(skill) : record();
  const drafted = draftVersion(now, { id, kind: 'learned', project, origin: null, merges: [] }, content);
  const { version, new_scripts } = drafted.data;
  const admitted: SkillEvent = { type: 'skill_scripts_admitted', data: { id, version } };
  return Either.right(allowScripts && new_scripts ? [drafted, admitted] : [drafted]);
}

export const seedId = ({ provenance }: SeedContent): string => skillId('seed', provenance.source, provenance.path);

/** A new seed that a commit holds is active at once. Any other text, and any later change, needs `activate`. */
function seed(now: Deciding<Skills>, content: SeedContent, activate: boolean): SkillEvent[] {
  const [id, { commit, content_hash }] = [seedId(content), content.provenance];
  const skill = now.state.byId.get(id);
  if (skill?.withdrawn) return [];
  const latest = skill && contentOf(skill, now.text, skill.versions.length);
  const drafts =
    latest?.provenance?.content_hash === content_hash
      ? []
      : [draftVersion(now, { id, kind: 'seed', project: null, origin: null, merges: [] }, content)];
  const version = drafts[0]?.data.version ?? skill?.candidate ?? null;
  return version !== null && (activate || (!skill && commit !== null))
    ? [...drafts, { type: 'skill_published', data: { id, version, replaces: [], note: null } }]
    : drafts;
}

type Wording = Pick<SkillContent, 'name' | 'description' | 'steps' | 'citations'> & Partial<SkillContent>;

export const textsOfSkill = ({ name, description, steps, citations, scripts = [], body }: Wording): string[] => [
  ...[name, description, ...steps, body ?? ''],
  ...citations.map(({ quote }) => quote),
  ...scripts.map(({ content }) => content),
];

function without(content: SkillContent, id: string, goes: (text: string) => boolean): SkillContent {
  const name = goes(content.name) ? id : content.name;
  return {
    ...content,
    name,
    description: goes(content.description) ? name : content.description,
    steps: content.steps.filter((step) => !goes(step)),
    scripts: content.scripts.filter((script) => !goes(script.content)),
    citations: content.citations.filter(({ quote }) => !goes(quote)),
  };
}

const versionsOf = (
  skill: Skill,
  text: Texts,
): ReadonlyArray<{ readonly hash: string; readonly content: SkillContent; readonly texts: string[] }> =>
  skill.versions.flatMap(({ version, content: hash }) => {
    const content = contentOf(skill, text, version);
    return content ? [{ hash, content, texts: textsOfSkill(content) }] : [];
  });

export const holdsWordsOf = ({ isSaidBy }: Erasure, skill: Skill, text: Texts): boolean =>
  [...versionsOf(skill, text).flatMap(({ texts }) => texts), ...skill.notes.map((hash) => text(hash) ?? '')].some(
    isSaidBy,
  );

/** Takes a deleted memory's words out of every version. Another project's skill and a copy of a file stay as they are. */
function scrub({ text, keep }: Deciding<Skills>, skill: Skill, erasure: Erasure): SkillEvent[] {
  const [{ id }, versions] = [skill, versionsOf(skill, text)];
  const notes = skill.notes.filter((hash) => erasure.isSaidBy(text(hash) ?? ''));
  const holding = versions.filter(({ texts }) => texts.some(erasure.isSaidBy));
  if (!holding.length && !notes.length) return [];
  if (!erasure.reaches(skill.project) || holding.some(({ content }) => content.provenance)) return [];

  // A skill that rests on the memory may say it in other words, but will have kept its names.
  const goes = (each: string): boolean => erasure.isSaidBy(each) || (holding.length > 0 && erasure.isNamedBy(each));
  if (versions.length && versions.every(({ content }) => content.steps.every(goes)))
    return [{ type: 'skill_erased', data: { id } }];
  const contents = versions
    .filter(({ content, texts }) => !content.provenance && texts.some(goes))
    .map(({ hash, content }) => ({ from: hash, to: keep(JSON.stringify(without(content, id, goes))) }));
  return [{ type: 'skill_scrubbed', data: { id, contents, notes } }];
}

/** What a person does to one skill. Their `note` may be empty. */
type Acting<More = unknown> = More & { readonly skill: Skill; readonly note: string };

const noteOf = ({ keep }: Deciding<Skills>, { note }: Acting): string | null => (note ? keep(note) : null);

const RULES = {
  promote: (now, act: Acting) => promote(now.state, act.skill, noteOf(now, act)),
  withdraw: (now, act: Acting<{ as: Withdrawal }>) => withdraw(act.skill, act.as, noteOf(now, act)),
  restore: (now, act: Acting<{ version?: number }>) => restore(now.state, act.skill, act.version, noteOf(now, act)),
  admit_scripts: (_, { skill, version }: Acting<{ version?: number }>) => admitScripts(skill, version),
  rate_one: ({ state }, { skill, outcome }: Acting<{ outcome: SkillOutcome }>) =>
    isActive(skill)
      ? Either.right(rate(state, [skill.id], outcome, null))
      : refuse('invalid_input', `${skill.id} is ${statusOf(skill)}.`, 'Rate an active skill.'),
  rate: ({ state }, { ids, outcome, origin }: { ids: ReadonlyArray<string>; outcome: SkillOutcome; origin: string }) =>
    Either.right(rate(state, ids, outcome, origin)),
  propose,
  import: importOwn,
  seed: (now, { seeds, activate }: { seeds: ReadonlyArray<SeedContent>; activate: boolean }) =>
    Either.right(seeds.flatMap((content) => seed(now, content, activate))),
  scrub: (now, { erasure }: { erasure: Erasure }) =>
    Either.right([...now.state.byId.values()].flatMap((skill) => scrub(now, skill, erasure))),
  /** Their origins give no skill again. */
  erase: ({ state }, { ids }: { ids: ReadonlyArray<string> }) =>
    Either.right(ids.filter((id) => state.byId.has(id)).map((id) => ({ type: 'skill_erased', data: { id } }))),
} satisfies CommandRules<Deciding<Skills>, SkillEvent>;

/** What a person may do to one skill. */
export type SkillAction<Command = CommandOf<typeof RULES>> = Command extends Acting
  ? Omit<Command, keyof Acting>
  : never;

function entryOf(skill: Skill, text: Texts): ReadonlyArray<SearchEntry> {
  const content = contentOf(skill, text);
  if (!content) return [];
  const { positive, negative } = skill.ratings;
  return [
    {
      id: skill.id,
      kind: skill.kind,
      project: skill.project,
      title: content.name,
      text: [content.description, ...content.steps].join('\n'),
      steps: content.steps,
      standing: ratingScore(positive, negative),
      atMs: Date.parse(skill.versions[leadingVersion(skill) - 1]?.at ?? ''),
      expiresMs: null,
    },
  ];
}

export const SKILLS: Collection<Skills, CommandOf<typeof RULES>, SkillEvent> = {
  kind: SKILL_STREAM,
  decider: deciderOf(NO_SKILLS, evolveSkills, RULES),
  textsOf: ({ byId }) =>
    [...byId.values()].flatMap(({ versions, notes }) => [...versions.map(({ content }) => content), ...notes]),
  index: {
    name: 'skills',
    entries: ({ byId }, text) => [...byId.values()].filter(isActive).flatMap((skill) => entryOf(skill, text)),
  },
};
