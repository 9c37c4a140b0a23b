import { LIMITS } from '../../../core/documents/source.ts';
import { matcher, reachOf } from '../../../core/globs.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { isWithin, joinPath } from '../../../core/tree.ts';
import type { Work } from '../../../core/work/state.ts';
import { type Debt, debtInOrder, type ProjectDecision, type ProjectEntry, type ProjectRecord } from './record.ts';

const READ_CHARS = 64_000;

/** Words of four letters or more that any two tasks may share. */
const COMMON = `about above add added after again also always another because been before being below both break broken
call cannot case change changed check code could data default does done down each either else error even every exist
fail file first from function give good have here implement instead into issue just keep know later less like line
made make many missing more most much must name need never none once only other over pass project rather result return
same shall should since some stay still such support take test than that their them then there these they thing this
those through time under until update used user using value very want well were what when where which while will with
without work would write your`;

const stemsIn = (text: string): ReadonlyArray<string> =>
  (text.toLowerCase().match(/\p{L}[\p{L}\p{M}\d]{3,}/gu) ?? []).map((word) => word.replace(/(?<!s)s$/, ''));

const COMMON_STEMS = new Set(stemsIn(COMMON));

const distinctiveWords = (text: string): ReadonlySet<string> =>
  new Set(stemsIn(text.normalize()).filter((stem) => !COMMON_STEMS.has(stem)));

/** What a work is about. Paths are from the top of the repository. */
export interface WorkTopic {
  readonly workId: WorkId;
  readonly changed: ReadonlyArray<string>;
  /** What its brief and contract seem to name: files, folders, and the last parts of paths. */
  readonly named: ReadonlyArray<string>;
  readonly directory: string;
  readonly words: ReadonlySet<string>;
}

/** A word passes for a path if it has a slash or an inner dot, or fills a code span. */
const pathsIn = (text: string): ReadonlyArray<string> =>
  text
    .split(/[^\p{L}\p{M}\d_./@`-]+/u)
    .filter((word) => word.length <= LIMITS.pathChars && /\/|\.[\p{L}\d]|^`.+`/u.test(word))
    .map((word) => word.replace(/^`*(?:\.?\/)?|[`./]+$/g, ''));

export function topicOf({ id, spec }: Work, brief: string, changed: ReadonlyArray<string>): WorkTopic {
  const { requirements, checklist, validations, governance, may_change } = spec.contract;
  const obligations = [...requirements, ...checklist].map(({ text }) => text).join('\n');
  const prose = [spec.title, brief.slice(0, READ_CHARS), obligations.slice(0, READ_CHARS)].join('\n');
  const commands = validations.flatMap(({ command, held_out }) => (held_out ? [] : [command])).join('\n');
  const listed = [...governance, ...may_change].flatMap((glob) => (glob.startsWith('!') ? [] : [reachOf(glob).base]));
  const named = [...pathsIn(prose), ...pathsIn(commands.slice(0, READ_CHARS)), ...listed];
  return {
    workId: id,
    changed,
    named: [...new Set(named.map((path) => joinPath(path)).filter(Boolean))],
    directory: spec.directory,
    words: distinctiveWords(prose),
  };
}

type Link = (entry: ProjectEntry, topic: WorkTopic) => boolean;

const ofTheWork: Link = ({ work_id }, { workId }) => work_id === workId;

const onAChangedPath: Link = ({ paths }, { changed }) => paths.length > 0 && changed.some(matcher(paths));

const onANamedPath: Link = ({ paths }, { named, directory }) => {
  if (!paths.length) return false;
  const matches = matcher(paths);
  const bases = paths.flatMap((glob) => (glob.startsWith('!') ? [] : [reachOf(glob).base]));
  return named.some((name) => {
    const path = joinPath(directory, name);
    return matches(path) || bases.some((base) => isWithin(base, path) || base.endsWith(`/${name}`));
  });
};

/** One word is chance, unless it is all that the title has. */
const inItsWords: Link = ({ title, reason }, { words }) => {
  const shared = (text: string): number => [...distinctiveWords(text)].filter((word) => words.has(word)).length;
  return shared(title) > 0 && shared(`${title}\n${reason}`) >= Math.min(2, distinctiveWords(title).size);
};

const projectWide: Link = ({ paths }) => !paths.length;

/** The strongest first. */
const LINKS: ReadonlyArray<Link> = [ofTheWork, onAChangedPath, onANamedPath, inItsWords];

const linkedBy = <Item extends ProjectEntry>(
  links: ReadonlyArray<Link>,
  items: ReadonlyArray<Item>,
  topic: WorkTopic,
): Item[] =>
  items
    .map((item) => ({ item, rank: links.findIndex((link) => link(item, topic)) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);

/** What bears on a work, the closest first. */
export interface Relevant {
  readonly decisions: ReadonlyArray<ProjectDecision>;
  readonly debt: ReadonlyArray<Debt>;
  /** The debt that this very work resolved. */
  readonly resolved: ReadonlyArray<Debt>;
}

/** Among equals, the gravest debt and the newest decision lead. */
export function relevantTo(topic: WorkTopic, { debt, decisions }: ProjectRecord): Relevant {
  const standing = decisions.filter(({ superseded_by }) => !superseded_by).reverse();
  const open = debtInOrder(debt).filter(({ resolved }) => !resolved);
  return {
    decisions: linkedBy([...LINKS, projectWide], standing, topic),
    debt: linkedBy(LINKS, open, topic),
    resolved: debt.filter(({ resolved }) => resolved?.work_id === topic.workId),
  };
}

/** Whether the files that a work changes could make a difference. Finding them costs a git process. */
export const dependsOnChanges = ({ debt, decisions }: ProjectRecord): boolean =>
  debt.some(({ paths, resolved }) => paths.length > 0 && !resolved) ||
  decisions.some(({ paths, superseded_by }) => paths.length > 0 && !superseded_by);
