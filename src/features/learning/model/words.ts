/** Words that carry a sentence's grammar. The short fragments are what an apostrophe leaves. */
const GRAMMAR = `a about above after again all also am an and any are aren as at be because been before being below
  between both but by can cannot could couldn d did didn do does doesn doing don done down during each either else even
  ever every few for from had has hasn have haven having he her here hers him his how i if in into is isn it its itself
  just let ll m many may me might more most much must my no nor not of off on once only onto or other our ours out over
  own per please re s same shall she should shouldn so some such t than that the their them then there these they this
  those through to too under until up us ve very via was wasn we were weren what when where whether which while who whom
  whose why will with within without would wouldn yet you your yours`;

/** What any request to a coding agent may say, whatever it is about. */
const ROUTINE = `add ahead already always another anything app ask back bad best better big break broken bug build call
  case change check clean code come continue correct create current delete different easy edit ensure error everything
  example exist explain fail feature file find fine finish first fix folder function get give go good great handle hello
  help hey hi idea implement improve inside instead issue js keep know last later like line list little look lot make
  maybe mean method modify move name need never new next nice nothing now ok okay old one open part place prefer problem
  proceed project put quick read really refactor remember remove rename replace repo repository right run say see seem
  set show simple small something src start still stop stuff support sure take task tell test thank thing think three
  time today try ts two update use value want way well work write wrong yes
  一下 一个 一些 为什 什么 今天 代码 以后 使用 修复 修改 函数 创建 删除 功能 可以 增加 如何 实现 已经 帮忙 应该 怎么 怎样
  所有 执行 文件 新增 方法 时候 是否 更新 检查 没有 测试 添加 然后 现在 用户 看看 继续 解释 谢谢 运行 里面 错误 问题 需要
  项目 之前 之后 必须 不要 一定 修正 追加 変更 実行 수정 추가 파일`;

/** A pair of characters with one of these, or with hiragana, mostly straddles two words. */
const PARTICLE = /[的了吗呢吧啊呀我你他她它们这那哪是把被和与或在也都就很请给让个些么帮\u3041-\u309f]/;

/** Forms that Porter's rules do not bring back to their word, each after that word. */
const IRREGULAR = `become became,begin began begun,break broke,bring brought,build built,buy bought,catch caught,
  child children,choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,feel felt,find found,
  fly flew flown,forget forgot forgotten,get got gotten,give gave given,go went gone goes,grow grew grown,hear heard,
  hide hid hidden,hold held,index indices,keep kept,know knew known,lead led,lose lost,make made,man men,mean meant,
  meet met,pay paid,run ran,say said,see saw seen,sell sold,send sent,sing sang sung,speak spoke spoken,spend spent,
  take took taken,teach taught,tell told,think thought,throw threw thrown,win won,woman women,write wrote written`;

/** The hook loads this file for every event, and only a prompt needs the tables. */
function once<A>(make: () => A): () => A {
  let made: A | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

const grammar = once(() => new Set(GRAMMAR.split(/\s+/)));
const routine = once(() => new Set(ROUTINE.split(/\s+/)));
const regular = once(() => {
  const families = IRREGULAR.split(',').map((family) => family.trim().split(' '));
  return new Map(families.flatMap(([word = '', ...forms]) => forms.map((form) => [form, word] as const)));
});

/** Porter also parts `deploy` from `deployment`, since it rewrites a final `y`. */
const regularForm = (word: string): string => regular().get(word) ?? word.replace(/yments?$/, 'y');

export const isGrammar = (word: string): boolean => grammar().has(word);

function isRoutine(word: string): boolean {
  const root = word.replace(/(?:ing|ed|es|s|ly)$/, '');
  const forms = root === word ? [word] : [word, root, `${root}e`, root.replace(/(.)\1$/, '$1')];
  return forms.some((form) => routine().has(form)) || PARTICLE.test(word) || /^(?:.|\d\d)$/.test(word);
}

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
