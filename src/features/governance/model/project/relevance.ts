import { matcher, reachOf } from '../../../../core/globs.ts';
import { isWithin, joinPath } from '../../../../core/tree.ts';
import type { Entry } from './events.ts';
import { type Debt, debtInOrder, type ProjectDecision, type ProjectRecord } from './state.ts';
import { distinctiveWords, type Topic } from './topic.ts';

type Tie = (entry: Entry, topic: Topic) => boolean;

const ofTheWork: Tie = ({ work_id }, { workId }) => work_id === workId;

const onAChangedPath: Tie = ({ paths }, { changed }) => paths.length > 0 && changed.some(matcher(paths));

const onANamedPath: Tie = ({ paths }, { named, directory }) => {
  if (!paths.length) return false;
  const matches = matcher(paths);
  const bases = paths.flatMap((glob) => (glob.startsWith('!') ? [] : [reachOf(glob).base]));
  return named.some((name) => {
    const path = joinPath(directory, name);
    return matches(path) || bases.some((base) => isWithin(base, path) || base.endsWith(`/${name}`));
  });
};

/** One word is chance, unless it is all that the title has. */
const inItsWords: Tie = ({ title, reason }, { words }) => {
  const shared = (text: string): number => [...distinctiveWords(text)].filter((word) => words.has(word)).length;
  return shared(title) > 0 && shared(`${title}\n${reason}`) >= Math.min(2, distinctiveWords(title).size);
};

const projectWide: Tie = ({ paths }) => !paths.length;

/** The strongest first. */
const TIES: ReadonlyArray<Tie> = [ofTheWork, onAChangedPath, onANamedPath, inItsWords];

const tiedBy = <Item extends Entry>(ties: ReadonlyArray<Tie>, items: ReadonlyArray<Item>, topic: Topic): Item[] =>
  items
    .map((item) => ({ item, rank: ties.findIndex((tie) => tie(item, topic)) }))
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
export function relevantTo(topic: Topic, { debt, decisions }: ProjectRecord): Relevant {
  const standing = decisions.filter(({ superseded_by }) => !superseded_by).reverse();
  const open = debtInOrder(debt).filter(({ resolved }) => !resolved);
  return {
    decisions: tiedBy([...TIES, projectWide], standing, topic),
    debt: tiedBy(TIES, open, topic),
    resolved: debt.filter(({ resolved }) => resolved?.work_id === topic.workId),
  };
}

/** Whether the files that a work changes could make a difference. Finding them costs a git process. */
export const dependsOnChanges = ({ debt, decisions }: ProjectRecord): boolean =>
  debt.some(({ paths, resolved }) => paths.length > 0 && !resolved) ||
  decisions.some(({ paths, superseded_by }) => paths.length > 0 && !superseded_by);
