import type { HeldRecipes } from '../reach/reach.ts';
import { isTestPath } from '../table.ts';
import { expand, firstGoal, type Piece, piecesOf, wordsOf } from './recipe-file.ts';

const SOURCE = /^[\w./$(){}-]+\.(?:c|cc|cpp|cxx|h|hh|hpp|o|a|s|S|m|f90|java|go|rs|ml|zig)$/;
const LIBRARY_FLAG = /^-(?:[lLI][\w./]+|std=\S+|pthread)$/;
const isBuildWord = (word: string): boolean =>
  LIBRARY_FLAG.test(word) || (SOURCE.test(word) && !isTestPath(word) && !/(?:^|\/)test[^/]*$/.test(word));

const tokensOf = (text: string): ReadonlyArray<string> => wordsOf(text.replace(/\\\r?\n|(?:^|\s)#.*/g, ' '));
const lineByLine = (text: string): ReadonlyArray<ReadonlyArray<string>> =>
  text
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
    .map(tokensOf)
    .filter((words) => words.length > 0);
const skeletonOf = (text: string): string =>
  lineByLine(text)
    .map((words) => words.filter((word) => !isBuildWord(word)).join(' '))
    .join('\n');

/** The base's text of something that compiles, with the source files that the candidate added to it. */
export function withNewSources(before: string, after: string): string {
  if (skeletonOf(before) === skeletonOf(after)) return after;
  const known = new Set(tokensOf(before));
  const followers = new Map<string, Set<string>>();
  for (const words of lineByLine(after)) {
    const anchor = words.findLast((word) => known.has(word) && SOURCE.test(word));
    const added = words.filter((word) => !known.has(word) && isBuildWord(word));
    if (anchor) followers.set(anchor, new Set([...(followers.get(anchor) ?? []), ...added]));
  }
  return before.replace(/\S+/g, (word) => [word, ...(followers.get(word) ?? [])].join(' '));
}

/** Make reads these whether or not a rule names them. */
const ALWAYS_READ = /^(?:SHELL|\.SHELLFLAGS|MAKE\w*|GNUMAKEFLAGS|\.RECIPEPREFIX|PATH|CC|CXX|C(?:PP|XX)?FLAGS)$/;
const SPECIAL_TARGET = /^(?:%|\.IGNORE|\.ONESHELL|\.DEFAULT)$/;

/** Names each piece so that it can be found on the other side. */
function byIdentity(pieces: ReadonlyArray<Piece>): ReadonlyMap<string, Piece> {
  const found = new Map<string, Piece>();
  for (const piece of pieces) {
    const targets = wordsOf(piece.name).join(' ') || piece.value;
    let identity = [piece.kind, targets, piece.commands.length > 0, ...piece.conditions].join('\0');
    if (piece.kind === 'layout') identity += found.size;
    while (found.has(identity)) identity += '+';
    found.set(identity, piece);
  }
  return found;
}

/** The base gives the frame, so that the order of rules and the conditionals around them go back as well. */
export function recipeFile(before: string, after: string, held: HeldRecipes): string {
  const [oldPieces, newPieces] = [piecesOf(before, held.dialect), piecesOf(after, held.dialect)];
  const [old, now] = [byIdentity(oldPieces), byIdentity(newPieces)];
  const isHeld = ({ kind, name, text }: Piece, pieces: ReadonlyArray<Piece>): boolean => {
    if (kind === 'rule')
      return wordsOf(expand(name, pieces)).some((it) => held.targets.has(it) || SPECIAL_TARGET.test(it));
    if (kind === 'directive') return !/^(?:alias\s|\[(?:private|doc|group))/.test(text);
    if (name === '.DEFAULT_GOAL') return held.byDefaultGoal;
    return (
      kind === 'variable' &&
      (held.variables.has(name) || ALWAYS_READ.test(name) || /^export\s|\$\((?:shell|eval|file)\s|^[^=]*!=/.test(text))
    );
  };
  const onlyAddsSources = ({ kind, value, commands }: Piece): boolean =>
    kind !== 'directive' && commands.length === 0 && value !== '' && wordsOf(value).every(isBuildWord);

  let differs = held.byDefaultGoal && firstGoal(oldPieces) !== firstGoal(newPieces);
  const kept = [...old].map(([identity, piece]) => {
    const other = now.get(identity)?.text ?? '';
    if (!isHeld(piece, oldPieces)) return piece.kind === 'layout' ? piece.text : other;
    const text = withNewSources(piece.text, other);
    differs ||= text !== other;
    return text;
  });
  const added = [...now].flatMap(([identity, piece]) => {
    if (old.has(identity) || piece.kind === 'layout') return [];
    const isDropped = isHeld(piece, newPieces) && !onlyAddsSources(piece);
    differs ||= isDropped;
    return isDropped
      ? []
      : [...piece.conditions.map((it) => `${it}\n`), piece.text, 'endif\n'.repeat(piece.conditions.length)];
  });
  // A target that is no longer phony is "up to date" once a file or a folder has its name.
  const phony = (pieces: ReadonlyArray<Piece>): ReadonlyArray<string> =>
    pieces.flatMap(({ name, value }) => (name === '.PHONY' ? wordsOf(value) : []));
  const lost = phony(oldPieces).filter((name) => held.targets.has(name) && !phony(newPieces).includes(name));
  if (!differs && lost.length === 0) return after;
  return [...kept, ...added, ...lost.map((name) => `.PHONY: ${name}\n`)].join('');
}
