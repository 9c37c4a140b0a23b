import { misspelt, nearest } from '../../core/documents/spelling.ts';
import { type Catalogue, commandNamed, commandsIn, phrase, wordsAfter } from './catalogue.ts';

const verbOf = (name: string): string => name.slice(name.lastIndexOf(' ') + 1);

/** Goes down from `name` for as long as each word is near one that may come next. */
function follow(catalogue: Catalogue, name: string, [typed, ...later]: ReadonlyArray<string>): string {
  const near = typed && nearest(typed, wordsAfter(catalogue, name));
  return near ? follow(catalogue, phrase(name, near), later) : name;
}

/** What was probably meant by `typed`, which is no word of the group, and by the words after it. */
export function meantCommand(
  catalogue: Catalogue,
  group: string,
  typed: string,
  later: ReadonlyArray<string>,
): string | undefined {
  const namesIn = (within: string): string[] => commandsIn(catalogue, within).map(({ name }) => name);
  const withVerb = (within: string, verb: string | undefined): string | undefined =>
    namesIn(within).find((name) => name === verb || verbOf(name) === verb);
  const guesses = [
    // The verb before its group, as in `run campaign`.
    later[0] && commandNamed(catalogue, phrase(group, later[0], typed))?.name,
    withVerb(group, typed),
    follow(catalogue, group, [typed, ...later]),
    withVerb('', typed),
    misspelt(typed, ['help']) && phrase('help', group),
    misspelt(typed, ['version']) && '--version',
    withVerb('', misspelt(typed, namesIn('').map(verbOf))),
  ];
  return guesses.find((guess) => guess && guess !== group);
}
