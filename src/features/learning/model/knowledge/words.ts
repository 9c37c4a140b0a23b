import { isGrammar, isRoutine, regularForm } from './vocabulary.ts';

export interface Word {
  /** In lower case, and free of all that FTS5 takes for syntax. The index stems it. */
  readonly text: string;
  /** Scripts without spaces give every `character`, and every `pair` of neighbours. */
  readonly shape: 'plain' | 'identifier' | 'unaccented' | 'pair' | 'character';
  /** The word that spans some of the same letters: a part's identifier, or the pair before a pair. */
  readonly overlaps: string | null;
}

/** Thai, Lao, Burmese, Khmer, kana, Han and Hangul, whose words take their particles with no space. */
const UNSPACED = '\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\uf900-\ufaff\u{20000}-\u{323af}';
const LETTER = `[^\\0-/:-@[-\`{-\\x7f${UNSPACED}]`;
const RUN = new RegExp(`([${UNSPACED}]+)|${LETTER}+(?:[_.-]+${LETTER}+)*`, 'gu');
const PART_BOUNDARY = /[_.-]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;

/** As against `read-only`, `GitHub` and `3.5`, which are prose. */
const WRITTEN_AS_CODE = /_|[a-z]{2}\.[a-z]|^[a-z]{2,}[A-Z]|[a-z][A-Z].*[a-z][A-Z]/;

const VIETNAMESE = /[\u01a0\u01a1\u01af\u01b0\u1ea0-\u1ef9]/;

/** A longer run is a hash or encoded data. */
const MAX_WORD_CHARS = 80;

const isAscii = (text: string): boolean => !/[\x80-\uffff]/.test(text);

/** Not a literal: V8 would look up its classes whenever the hook starts, for any event. */
const SIGN = '[^\\0-\\x7f\\p{L}\\p{M}\\p{N}]|[\\ufe00-\\ufe0f]';

/** One spelling for full-width and composed letters, and a space for each sign outside ASCII. */
const normalized = (text: string): string =>
  isAscii(text) ? text : text.normalize('NFKC').replace(new RegExp(SIGN, 'gu'), ' ');

const withoutAccents = (run: string): string =>
  run
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');

const spelledOut = (text: string): string => text.replace(/\bc\+\+/gi, 'cpp').replace(/\b([cf])#/gi, '$1sharp');

const plain = (letters: string, overlaps: string | null): Word => ({
  text: regularForm(letters.toLowerCase()),
  shape: 'plain',
  overlaps,
});

/** `rows.parseCsv` gives itself, `parsecsv`, `rows`, `parse` and `csv`. A whole is the same in every style of naming. */
function wholeAndParts(run: string, overlaps: string | null = null): ReadonlyArray<Word> {
  const parts = run.split(PART_BOUNDARY).filter(Boolean);
  if (parts.length < 2) return parts.map((part) => plain(part, overlaps));
  const text = parts.join('').toLowerCase();
  const pieces = run.includes('.') ? run.split('.') : parts;
  return [
    { text, shape: WRITTEN_AS_CODE.test(run) ? 'identifier' : 'plain', overlaps },
    ...pieces.flatMap((piece) => wholeAndParts(piece, text)),
  ];
}

/** `café` is `cafe`. A Vietnamese word is kept as it is too, since there the accents tell many words apart. */
function spacedWords(run: string): ReadonlyArray<Word> {
  const bare = isAscii(run) ? run : withoutAccents(run);
  if (!VIETNAMESE.test(run)) return wholeAndParts(bare);
  const accented = plain(run.replace(/[_.-]/g, ''), null);
  return [accented, ...wholeAndParts(bare, accented.text).map((word): Word => ({ ...word, shape: 'unaccented' }))];
}

function charactersAndPairs(run: string): ReadonlyArray<Word> {
  const characters = [...run];
  const pairs = characters.slice(1).map((second, at) => characters[at] + second);
  return [
    ...characters.map((text): Word => ({ text, shape: 'character', overlaps: null })),
    ...pairs.map((text, at): Word => ({ text, shape: 'pair', overlaps: pairs[at - 1] ?? null })),
  ];
}

/** Entries and queries are both read by this. A change here needs a new `RECALL_INDEX`. */
export const wordsOf = (text: string): ReadonlyArray<Word> =>
  [...spelledOut(normalized(text)).matchAll(RUN)].flatMap(([run, unspaced]) =>
    unspaced ? charactersAndPairs(run) : spacedWords(run.slice(0, MAX_WORD_CHARS)),
  );

/** Whether it can say what a text is about. */
export const isTelling = ({ text, shape }: Word): boolean =>
  shape !== 'character' && !isGrammar(text) && !isRoutine(text);

export const distinct = (words: ReadonlyArray<Word>): ReadonlyArray<Word> => [
  ...new Map(words.map((word) => [word.text, word])).values(),
];

/** About how many things the words speak of. What overlaps is half a thing. */
export const breadthOf = (words: ReadonlyArray<Word>, weightOf: (word: Word) => number = () => 1): number =>
  distinct(words)
    .filter(isTelling)
    .reduce((sum, word) => sum + weightOf(word) * (word.overlaps === null ? 1 : 0.5), 0);
