import * as Either from 'effect/Either';
import { fingerprint } from '../../../../core/digest.ts';
import type { Parsed } from '../../../../core/documents/source.ts';
import { type Issue, type IssueCode, issue } from '../../../../core/issue.ts';
import { ratingKey, type Texts } from '../collection.ts';
import type { Erasure } from '../memory/erasure.ts';
import type { SkillContent } from './draft.ts';
import {
  contentOf,
  isActive,
  leadingVersion,
  type Skill,
  type SkillData,
  type SkillEvent,
  type SkillKind,
  type SkillOutcome,
  type SkillStatus,
  type Skills,
  statusOf,
  type Withdrawal,
} from './ledger.ts';
import type { SeedContent } from './parse.ts';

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

/** The collection while it is being changed. */
export interface Desk {
  readonly state: Skills;
  readonly text: Texts;
  readonly keep: (text: string) => string;
}

export interface Proposal {
  readonly content: SkillContent;
  readonly origin: string;
  readonly project: string | null;
  /** The first of these gets a new version, and the others are merged into it. */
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
export function draftVersion(
  { state, text, keep }: Desk,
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
export function propose(
  desk: Desk,
  { content, origin, project, revises }: Proposal,
): { readonly events: ReadonlyArray<SkillEvent>; readonly result: Proposed } {
  const { state, text } = desk;
  const known = (id: string) => ({ events: [], result: { outcome: 'known', id, issues: [] } }) as const;
  const earlier = state.origins.get(origin);
  if (earlier) return known(earlier);

  const peers = [...state.byId.values()].filter((skill) => skill.kind === 'learned' && skill.project === project);
  const issues = revises
    .filter((id) => !peers.some((skill) => skill.id === id && !skill.withdrawn))
    .map((id) =>
      issue('not_found', `${id} cannot be revised.`, 'Revise only candidate or active learned skills of one scope.'),
    );
  if (issues.length) return { events: [], result: { outcome: 'refused', id: null, issues } };

  const isNamesake = (skill: Skill): boolean =>
    contentOf(skill, text)?.name.toLowerCase() === content.name.toLowerCase();
  const namesakes = peers.filter(isNamesake);
  const [first, ...merges] = [...new Set(revises)];
  const revised = first ? state.byId.get(first) : (namesakes.find(({ withdrawn }) => !withdrawn) ?? namesakes[0]);
  const isRepeat = revised?.versions.some(
    ({ version }) => !merges.length && substanceOf(contentOf(revised, text, version)) === substanceOf(content),
  );
  if (revised && (revised.withdrawn || isRepeat)) return known(revised.id);

  const id = revised?.id ?? skillId('learned', origin);
  return {
    events: [draftVersion(desk, { id, kind: 'learned', project, origin, merges }, content)],
    result: { outcome: 'proposed', id, issues: [] },
  };
}

export interface Sown {
  readonly id: string;
  readonly name: string;
  readonly path: string;
  /** `withheld`: it was taken out of use, and stays as it is whatever its file says now. */
  readonly change: 'added' | 'updated' | 'activated' | 'unchanged' | 'withheld';
  readonly status: SkillStatus;
  /** A version of it waits for a person. */
  readonly waiting: boolean;
}

/** A new seed that a commit holds is active at once. Any other text, and any later change, needs `activate`. */
export function sow(
  desk: Desk,
  content: SeedContent,
  activate: boolean,
): { readonly events: ReadonlyArray<SkillEvent>; readonly sown: Sown } {
  const { source, path, commit, content_hash } = content.provenance;
  const id = skillId('seed', source, path);
  const skill = desk.state.byId.get(id);
  const seed = { id, name: content.name, path };
  if (skill?.withdrawn)
    return { events: [], sown: { ...seed, change: 'withheld', status: skill.withdrawn, waiting: false } };

  const latest = skill && contentOf(skill, desk.text, skill.versions.length);
  const drafts =
    latest?.provenance?.content_hash === content_hash
      ? []
      : [draftVersion(desk, { id, kind: 'seed', project: null, origin: null, merges: [] }, content)];
  const version = drafts[0]?.data.version ?? skill?.candidate ?? null;
  const change = drafts.length ? (skill ? 'updated' : 'added') : null;
  if (version !== null && (activate || (!skill && commit !== null))) {
    return {
      events: [...drafts, { type: 'skill_published', data: { id, version, replaces: [], note: null } }],
      sown: { ...seed, change: change ?? 'activated', status: 'active', waiting: false },
    };
  }
  const status = skill ? statusOf(skill) : 'candidate';
  return { events: drafts, sown: { ...seed, change: change ?? 'unchanged', status, waiting: version !== null } };
}

/** What deleting a memory does to the skills that hold its words. */
export interface ScrubbedSkills {
  /** They lost the steps, quotes and notes that held them. */
  readonly scrubbed: ReadonlyArray<string>;
  /** They had no other step. */
  readonly erased: ReadonlyArray<string>;
  /** They are another project's, or copies of the user's own files, and stay as they are. */
  readonly remaining: ReadonlyArray<string>;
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

/** `null` if the skill holds none of the words. */
function changeTo(skill: Skill, { text, keep }: Desk, erasure: Erasure): SkillEvent | 'remains' | null {
  const { id } = skill;
  const versions = skill.versions.flatMap(({ version, content: hash }) => {
    const content = contentOf(skill, text, version);
    return content ? [{ hash, content, texts: textsOfSkill(content) }] : [];
  });
  const notes = skill.notes.filter((hash) => erasure.isSaidBy(text(hash) ?? ''));
  const holding = versions.filter(({ texts }) => texts.some(erasure.isSaidBy));
  if (!holding.length && !notes.length) return null;
  if (!erasure.reaches(skill.project) || holding.some(({ content }) => content.provenance)) return 'remains';

  // A skill that rests on the memory may say it in other words, but will have kept its names.
  const goes = (each: string): boolean => erasure.isSaidBy(each) || (holding.length > 0 && erasure.isNamedBy(each));
  if (versions.length && versions.every(({ content }) => content.steps.every(goes)))
    return { type: 'skill_erased', data: { id } };
  const contents = versions
    .filter(({ content, texts }) => !content.provenance && texts.some(goes))
    .map(({ hash, content }) => ({ from: hash, to: keep(JSON.stringify(without(content, id, goes))) }));
  return { type: 'skill_scrubbed', data: { id, contents, notes } };
}

/** Takes a deleted memory's words out of every version of each learned skill. */
export function scrubSkills(
  desk: Desk,
  erasure: Erasure,
): { readonly events: ReadonlyArray<SkillEvent>; readonly result: ScrubbedSkills } {
  const changes = [...desk.state.byId.values()].map((skill) => [skill.id, changeTo(skill, desk, erasure)] as const);
  const events = changes.flatMap(([, change]) => (change && change !== 'remains' ? [change] : []));
  const idsOf = (wanted: SkillEvent['type']): string[] =>
    events.filter(({ type }) => type === wanted).map(({ data }) => data.id);
  const remaining = changes.filter(([, change]) => change === 'remains').map(([id]) => id);
  return { events, result: { scrubbed: idsOf('skill_scrubbed'), erased: idsOf('skill_erased'), remaining } };
}
