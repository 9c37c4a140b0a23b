import { clausesIn, isQuestion, ownWords, sentencesIn } from './prose.ts';

/** An answer sums up at its start or its end. */
const ANSWER_EDGE = 4000;

const SUCCESS =
  /\b(?:done|fixed|resolved|solved|implemented|completed?|finished|verified|success(?:ful(?:ly)?)?|succeed(?:s|ed)|pass(?:es|ed|ing)(?! (?:an?|the|its?|to|in|into|through|as|by|along)\b)|(?:tests?|checks?|specs?|suites?|all|both|they|now|still) pass|green|(?:it|this|that|everything|now|all) works|works (?:now|fine|correctly|as)|(?:is|are|now) working|(?:builds|compiles|runs) (?:clean(?:ly)?|fine)|(?:is|are) clean|all (?:good|set)|good to go|ready (?:to|for) (?:merge|ship|review|use))\b|\b(?:no|zero|without) (?:tests? )?fail|✅|完成|修复了|已(?:经)?(?:修复|解决|实现|验证)|解决了|[修改做]好了|搞定|通过(?:了|[。!\uff01]|$)|(?:测试|检查|验证|全部|均|都|已)通过|成功|一切正常|正常(?:工作|运行)/;

const DENIAL =
  /\b(?:not|never|no longer|cannot|unable|nothing|none|neither|far from|no (?:tests?|checks?))\b|n't\b|[未没不]|无法/;

const HEDGE =
  /\b(?:should|would|could|might|may|will|probably|likely|hopefully|maybe|perhaps|think|believe|hope|expect|seems?|appears?|if|unless|once|until|whether|partly|partially|almost|nearly|please|needs? to|must|to (?:be|get|make|confirm|check|verify|see|ensure|complete))\b|'ll\b|应该|可能|也许|大概|或许|如果|是否|希望|预计|似乎|(?<!全)部分|需要|请/;

/** Failure that is denied, mended, past or merely handled by the code. */
const NO_FAILURE =
  /\b(?:no|0|zero|without|nothing|none|never|not|previously|formerly|was|were|used to)(?: (?!already)\w+){0,2} (?:fail\w*|errors?|broken)\b(?! before my)|n't fail|\bfail\w*:? 0\b|\b(?:fix(?:ed|es)?|resolved|repaired|addressed|handles?|handling|on|when|if)(?: (?!and)\w+){0,3} (?:fail\w*|broken)\b|\bfail\w*(?: \w+){0,3} (?:now|fixed|resolved|before|earlier|at first)(?= pass|\W*$| and)|(?:没有|无|不再|零|0 ?个?)(?:任何)?(?:测试)?(?:失败|报错)|(?:修复|解决)了[^,\uff0c。]{0,12}(?:失败|报错)|(?:之前|原先|原来)[^,\uff0c。]{0,8}失败/g;

const FAILURE =
  /\b(?:(?:tests?|checks?|specs?|suites?|cases?|build|lint\w*|typecheck|compilation|ci|it|they|\d+|one|two|three|some|others?|rest)(?: \w+){0,3} (?:fail(?:s|ed|ing|ures?)?|broken|red)|still (?:fail\w*|broken|errors|red)|failing (?:tests?|checks?)|(?:remaining|existing|unrelated|known) (?:\w+ )?(?:failures?|errors?)|(?:failures?|errors?) (?:remains?|persists?)|except (?:for )?(?:one|two|\d+|it)|(?:(?:could|can|did|do|does|is|are|was|were) ?(?:not|n't)|can't|not|unable to) (?:yet |all |able to )?(?:pass(?:ing)?|fix (?:it|the)|get (?:it|the)|compile))\b|失败|[未没不]有?能?通过|[仍还][然有在]?报错|(?:无法|未能|没能)(?:修复|解决|通过)/;

/** Strong enough to say that a failure told before it is over. */
const ALL_WELL =
  /\b(?:all(?: the)?(?: \d+)?(?: tests| checks)?|everything)(?: is| are| now)* (?:pass|green)|\bnow pass|\bpass\w* now|(?:全部|所有)(?:测试)?[都均已]*通过/;

function isClaim(clause: string): boolean {
  const claim = SUCCESS.exec(clause);
  if (claim === null) return false;
  // Only what comes first takes a claim back: "Fixed it so that it will not crash" is one.
  const lead = clause.slice(0, claim.index);
  return !DENIAL.test(lead) && !HEDGE.test(lead);
}

/** True for "Done" and "All tests pass". An answer that also says that something fails is a report, not a claim. */
export function claimsSuccess(answer: string): boolean {
  const own = ownWords(answer);
  const edges = own.length > 2 * ANSWER_EDGE ? `${own.slice(0, ANSWER_EDGE)}\n${own.slice(-ANSWER_EDGE)}` : own;
  const clauses = sentencesIn(edges)
    .filter((sentence) => !isQuestion(sentence))
    .flatMap(clausesIn)
    .map((clause) => clause.replace(NO_FAILURE, (words) => (SUCCESS.test(words) ? 'fixed' : '')));
  const reported = clauses.findLastIndex((clause) => FAILURE.test(clause));
  return clauses.slice(reported + 1).some((clause) => isClaim(clause) && (reported < 0 || ALL_WELL.test(clause)));
}
