import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { digest } from '../../../core/digest.ts';
import { failure } from '../../../core/errors.ts';
import { isTemporary } from '../../../core/places.ts';
import { Strings } from '../../../core/primitives.ts';
import { readText } from '../../../engine/files.ts';
import type { Program } from '../../../engine/program.ts';
import { Files } from '../../../services/files.ts';
import { Home } from '../../../services/home.ts';
import { SKILLS } from '../model/skill/decide.ts';
import type { Script } from '../model/skill/draft.ts';
import { contentOf, isActive, type SkillKind, type SkillSnapshot } from '../model/skill/ledger.ts';
import { skillFiles, slugOf } from '../model/skill/skill-md.ts';
import { readCollection } from './collection.ts';
import { refuseLinkedPath } from './skill-import.ts';

const RECEIPT = '.assay-skill.json';

/** Left by the system or by a write that was killed. Nobody would miss one. */
const isLitter = (path: string): boolean => isTemporary(path) || /(^|\/)\.DS_Store$/.test(path);

/** Whose folder it is, and a seal for each file that Assay may have written in it. */
const Receipt = Schema.parseJson(Schema.Struct({ id: Schema.String, seals: Strings }));

/** A checkout on another system may change the line endings, which is no edit. */
const sealOf = ({ path, content }: Script): string => digest(`${path}\0${content.replaceAll('\r\n', '\n')}`);

export interface ExportedFolder {
  /** The skill that Assay exported here. `null` if it did not make the folder. */
  readonly id: string | null;
  /** Why it must be left alone. */
  readonly obstacle: 'link' | 'not_ours' | 'edited' | null;
  readonly files: ReadonlyArray<Script>;
}

const EMPTY_FOLDER: ExportedFolder = { id: null, obstacle: null, files: [] };

const inspectExported = (folder: string): Program<ExportedFolder> =>
  Effect.gen(function* () {
    const disk = yield* Files;
    const [info, receiptInfo] = yield* disk.inspect([folder, join(folder, RECEIPT)]);
    if (!info) return EMPTY_FOLDER;
    if (info.kind !== 'folder') return { ...EMPTY_FOLDER, obstacle: info.kind === 'link' ? 'link' : 'not_ours' };
    const paths = (yield* disk.list(folder)).filter((path) => !isLitter(path));
    const hasRepository = (yield* disk.children(folder)).includes('.git');
    if (!paths.length && !hasRepository) return EMPTY_FOLDER;
    const receiptText = receiptInfo?.kind === 'file' ? yield* readText(join(folder, RECEIPT)) : null;
    const receipt = Option.getOrNull(Schema.decodeUnknownOption(Receipt)(receiptText));
    if (!receipt) return { ...EMPTY_FOLDER, obstacle: 'not_ours' };

    const { id, seals } = receipt;
    const written = paths.filter((path) => path !== RECEIPT);
    const infos = yield* disk.inspect(written.map((path) => join(folder, path)));
    if (infos.some((each) => each?.kind === 'link')) return { id, obstacle: 'link', files: [] };
    const files = yield* Effect.forEach(written, (path) =>
      Effect.map(readText(join(folder, path)), (content) => ({ path, content: content ?? '' })),
    );
    const isEdited = hasRepository || files.some((file) => !seals.includes(sealOf(file)));
    return { id, obstacle: isEdited ? 'edited' : null, files };
  });

const holdsJust = ({ files }: ExportedFolder, wanted: ReadonlyArray<Script>): boolean =>
  files.map(sealOf).sort().join() === wanted.map(sealOf).sort().join();

/** The receipt goes first and covers the old files too, so that an export that was cut short is still known as ours. */
const writeExported = (
  folder: string,
  id: string,
  before: ExportedFolder,
  files: ReadonlyArray<Script>,
): Program<void> =>
  Effect.gen(function* () {
    const disk = yield* Files;
    const seals = [...new Set([...before.files, ...files].map(sealOf))];
    yield* disk.write(join(folder, RECEIPT), `${JSON.stringify({ id, seals })}\n`);
    const stale = before.files.filter((old) => !files.some(({ path }) => path === old.path));
    yield* disk.remove(stale.map(({ path }) => join(folder, path)));
    for (const { path, content } of files) yield* disk.write(join(folder, path), content);
  });

export interface ExportedSkill {
  readonly id: string;
  /** The name of its folder. */
  readonly name: string;
  /** With `link`, `not_ours` or `edited`, what is there was left alone. */
  readonly outcome: 'written' | 'unchanged' | 'removed' | NonNullable<ExportedFolder['obstacle']>;
}

export interface SkillExportOptions {
  readonly kind?: SkillKind | undefined;
  readonly dryRun?: boolean;
}

/** Whether the folder that was exported for a skill must go. */
function isOutdated({ events, state, text }: SkillSnapshot, name: string, id: string, kind?: SkillKind): boolean {
  const skill = state.byId.get(id);
  const history = events.filter(({ data }) => data.id === id);
  // A skill that this ledger never had is somebody else's export.
  if (!skill) return history.length > 0;
  if (kind && skill.kind !== kind) return false;
  const slug = slugOf(contentOf(skill, text)?.name ?? '') || id;
  // The folder's name may be words that have been deleted since.
  const isRenamed = history.some(({ type }) => type === 'skill_scrubbed') && name !== slug && name !== `${slug}-${id}`;
  return !isActive(skill) || isRenamed;
}

/** Writes the user's and this project's active skills under an absolute path, and takes back those now out of use. */
export const exportSkills = (
  folder: string,
  { kind, dryRun = false }: SkillExportOptions = {},
): Program<{ readonly folder: string; readonly skills: ReadonlyArray<ExportedSkill> }> =>
  Effect.gen(function* () {
    const [files, { project }] = [yield* Files, yield* Home];
    const held = yield* readCollection(SKILLS);
    const { state, text } = held;
    const info = yield* refuseLinkedPath(folder);
    if (info && info.kind !== 'folder')
      return yield* failure('invalid_input', `${folder} is a file.`, 'Name a folder.');
    /** The skill that has each name. A skill keeps its folder, so that a later namesake cannot take it. */
    const holders = new Map<string, string>();
    for (const name of yield* files.children(folder)) {
      const { id } = yield* inspectExported(join(folder, name));
      if (id) holders.set(name, id);
    }

    const [skills, freed] = [[] as ExportedSkill[], new Set<string>()];
    for (const [name, id] of holders) {
      if (!isOutdated(held, name, id, kind)) continue;
      const { obstacle } = yield* inspectExported(join(folder, name));
      skills.push({ id, name, outcome: obstacle ?? 'removed' });
      if (obstacle) continue;
      holders.delete(name);
      freed.add(name);
      if (!dryRun) yield* files.remove([join(folder, name)]);
    }

    for (const skill of state.byId.values()) {
      const { id } = skill;
      const isWanted = isActive(skill) && [null, project].includes(skill.project) && (!kind || skill.kind === kind);
      const content = isWanted && contentOf(skill, text);
      if (!content) continue;
      const slug = slugOf(content.name) || id;
      const name =
        [...holders].find(([, holder]) => holder === id)?.[0] ?? (holders.has(slug) ? `${slug}-${id}` : slug);
      holders.set(name, id);
      const there = freed.has(name) ? EMPTY_FOLDER : yield* inspectExported(join(folder, name));
      const wanted = skillFiles(name, content);
      const obstacle = there.id && there.id !== id ? 'not_ours' : there.obstacle;
      const outcome = obstacle ?? (holdsJust(there, wanted) ? 'unchanged' : 'written');
      if (outcome === 'written' && !dryRun) yield* writeExported(join(folder, name), id, there, wanted);
      skills.push({ id, name, outcome });
    }
    return { folder, skills };
  });
