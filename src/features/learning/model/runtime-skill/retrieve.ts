import { plain } from '../../../../core/plain.ts';
import { oneLine } from '../../../../core/text.ts';
import type { BasisKind } from '../../../sessions/model/hook/observation.ts';
import type { Entry, Hit, Search, Shelf } from '../knowledge/shelf.ts';
import type { Part } from './skill.ts';

export interface Recall {
  readonly search: Search;
  readonly project: string | null;
  readonly nowMs: number;
}

/** The text of a recipe that suits any change to its project. A search needs some word to find it by. */
export const ANY_CHANGE = 'anychange';

const MEMORY_CHARS = 400;
const SKILL_CHARS = { skill: 520, seed: 320 } as const;

const partOf = (kind: BasisKind, { id }: Entry, text: string): Part => ({ kind, text, basis: [{ kind, id }] });

const line = (text: string, chars: number): string => oneLine(plain(text), chars);

const toldBy = ({ steps, text }: Entry): ReadonlyArray<string> => (steps.length ? steps : [text]);

/** Whole steps, as far as they fit: half of one may say the opposite. */
export function skillPart(hit: Entry): Part {
  const kind = hit.kind === 'seed' ? 'seed' : 'skill';
  const [first, ...rest] = toldBy(hit).map((step) => line(step, 240).replace(/[^.!?:…。]$/, '$&.'));
  let text = `${line(hit.title, 60)}: ${first}`;
  for (const step of rest) {
    if (text.length + step.length >= SKILL_CHARS[kind]) break;
    text += ` ${step}`;
  }
  return partOf(kind, hit, text);
}

/** What bears on a request, the best of each kind first. */
export function retrieve(request: string, changesCode: () => boolean, { search, project, nowMs }: Recall): Part[] {
  const find = (shelf: Shelf, limit: number, text = request, relevantOnly = true): ReadonlyArray<Hit> =>
    search({ shelf, text, project, limit, nowMs, relevantOnly });
  const recipes = (): Hit[] => {
    const named = find('recipes', 3).filter(({ kind }) => kind === 'recipe');
    const usual = find('recipes', 20, ANY_CHANGE, false)
      .filter(({ id, text }) => text === ANY_CHANGE && id !== named[0]?.id)
      .sort((a, b) => b.standing - a.standing || b.atMs - a.atMs);
    const found = [...named.slice(0, 1), ...usual.slice(0, 3)];
    return found.length && changesCode() ? found : [];
  };
  return [
    ...find('memories', 6).map((hit) => partOf('memory', hit, line(toldBy(hit).join(' '), MEMORY_CHARS))),
    ...find('skills', 12).map(skillPart),
    ...(project === null ? [] : recipes()).map((hit) => partOf('recipe', hit, hit.title)),
  ];
}
