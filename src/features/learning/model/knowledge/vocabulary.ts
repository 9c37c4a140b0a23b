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
export const regularForm = (word: string): string => regular().get(word) ?? word.replace(/yments?$/, 'y');

export const isGrammar = (word: string): boolean => grammar().has(word);

export function isRoutine(word: string): boolean {
  const root = word.replace(/(?:ing|ed|es|s|ly)$/, '');
  const forms = root === word ? [word] : [word, root, `${root}e`, root.replace(/(.)\1$/, '$1')];
  return forms.some((form) => routine().has(form)) || PARTICLE.test(word) || /^(?:.|\d\d)$/.test(word);
}
