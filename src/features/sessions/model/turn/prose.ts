const TAGS =
  'task-notification|subagent_notification|(?:local-command|bash)-std(?:out|err)|turn_aborted|hook_prompt|heartbeat';

/** What the client sets before anything that the user typed. */
const NOTICES = [
  // A task's result may quote the closing tag, so the last one counts.
  String.raw`<(${TAGS})[\s>][\s\S]*</\1>`,
  // A trace has cut off its end.
  String.raw`<(?:${TAGS})>\s*[\n<][\s\S]*`,
  String.raw`<system-reminder>[\s\S]*?</system-reminder>`,
  '(?:Read the output file to retrieve the result|Full transcript available at):.*',
];
const NOTICE = new RegExp(String.raw`^\s*(?:${NOTICES.join('|')})`);

/** All of such a prompt is another agent's or the client's, with what stands around the tag. */
const MESSAGE =
  /^\s*(?:<(?:(?:agent|teammate|cross-session)-message|scheduled-task)[\s>]|Another Claude session sent a message\b.*:\s*<|\[SYSTEM NOTIFICATION - NOT USER INPUT\])/;

/** What the user typed of a prompt. The agents fire the same hook for prompts of their own, and mark them only in the text. */
export function typedIn(prompt: string): string {
  let rest = prompt;
  for (let notice = NOTICE.exec(rest); notice; notice = NOTICE.exec(rest)) rest = rest.slice(notice[0].length).trim();
  return MESSAGE.test(rest) ? '' : rest;
}

/** Code, quotations and quoted lines are somebody else's words. Emphasis would hide where a word begins. */
const ownWords = (text: string): string =>
  text
    .replace(/(```|~~~)[\s\S]*?(?:\1|$)/g, '\n')
    .replace(/^[ \t]*>.*$/gm, '')
    .replace(/`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」/g, 'it')
    .replace(/\*+/g, '')
    .replace(/’/g, "'")
    .toLowerCase();

const sentencesIn = (text: string): string[] =>
  ownWords(text)
    .split(/(?<=[.!?])\s|(?<=[。!?\uff01\uff1f])(?=[^\s])|\n/)
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence !== '');

const clausesIn = (sentence: string): string[] =>
  sentence
    .split(/[,;—–\uff0c\uff1b]|\s-\s|\b(?:but|however|although|though)\b|但是?|不过/)
    .map((clause) => clause.trim());

const isQuestion = (sentence: string): boolean => /[?\uff1f吗]$/.test(sentence);

/** An answer sums up at its start or its end. */
const ANSWER_EDGE = 4000;

const SUCCESS =
  /\b(?:done|fixed|resolved|solved|implemented|completed?|finished|verified|success(?:ful(?:ly)?)?|succeed(?:s|ed)|pass(?:es|ed|ing)(?! (?:an?|the|its?|to|in|into|through|as|by|along)\b)|(?:tests?|checks?|specs?|suites?|all|both|they|now|still) pass|green|(?:it|this|that|everything|now|all) works|works (?:now|fine|correctly|as)|(?:is|are|now) working|(?:builds|compiles|runs) (?:clean(?:ly)?|fine)|(?:is|are) clean|all (?:good|set)|good to go|ready (?:to|for) (?:merge|ship|review|use))\b|\b(?:no|zero|without) (?:tests? )?fail|✅|完成|修复了|已(?:经)?(?:修复|解决|实现|验证)|解决了|[修改做]好了|搞定|通过(?:了|[。!\uff01]|$)|(?:测试|检查|验证|全部|均|都|已)通过|成功|一切正常|正常(?:工作|运行)/;

const DENIAL =
  /\b(?:not|never|no longer|cannot|unable|nothing|none|neither|far from|no (?:tests?|checks?))\b|n't\b|[未没不]|无法/;

const HEDGE =
  /\b(?:should|would|could|might|may|will|probably|likely|hopefully|maybe|perhaps|think|believe|hope|expect|seems?|appears?|if|unless|once|until|whether|partly|partially|almost|nearly|please|needs? to|must|to (?:be|get|make|confirm|check|verify|see|ensure|complete))\b|'ll\b|应该|可能|也许|大概|或许|如果|是否|希望|预计|似乎|(?<!全)部分|需要|请/;

/** Failure that is denied, fixed, past or merely handled by the code. */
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

/** A verdict on the last turn opens a prompt. What follows is the next task. */
const PROMPT_OPENING = 400;

const BLAME =
  /^(?:no|nope|wrong|incorrect|ugh)\W*$|^(?:please )?(?:revert|undo|roll back) (?:that|this|it|your)\b|\b(?:that|this|it|your \w+)(?:'s| is| was)? (?:still |all |completely )?(?:wrong|incorrect|broken|worse|broke|(?:not|isn't|wasn't) (?:right|correct|good|working|fixed|it))\b|(?:^|\b(?:that|this|it|your \w+|still) )(?:did|does)(?: not|n't) (?:work|help|fix|pass|compile|build)\b|\bstill (?:fail\w*|broken|wrong|crash\w*|not|getting|the same)\b|^not (?:good|right|correct|working|quite)\b|\bnot what i\b|\byou (?:broke|forgot|missed|ignored|didn't|did not)\b|👎|不对|(?:^|你|[搞弄改写])错了|^不[行好]|[还仍依][是然旧]?(?:不行|报错|失败|有问题)|不是我[想要]|没(?:有)?(?:修好|解决)|改坏了/;

const PRAISE =
  /^(?:(?:ok|okay|yes|very|many|really) )?(?:thanks|thank you|thx|lgtm|well done|looks (?:good|great|right)|(?:good|great|nice|excellent) (?:job|work|catch|fix))\b(?! (?:to|in advance))|^(?:great|perfect|nice|good|excellent|awesome|exactly|works|it works)\W*$|^(?:that|this|it)(?:'s| is| was| looks) (?:great|perfect|right|correct|good|better|exactly)\b|^(?:that|this|it) (?:worked|works|fixed it|did it)\b|^works (?:now|great|perfectly)\b|👍|^(?:谢谢|多谢|感谢|很好|太好了|太棒了|很棒|完美|不错|做得好|可以了|没问题了|对了?$)/;

// Compiling the two above takes milliseconds, which most prompts can be spared.
const MAY_BLAME =
  /no(?:t|pe|\W*$)|n't|wrong|incorrect|ugh\W*$|revert|undo|roll back|broke|worse|still|you [fmi]|👎|[不错没坏还仍依]/;
const MAY_PRAISE =
  /^(?:ok|yes|very|many|really|th(?:[aix])|lgtm|well|looks|good|great|nice|ex|perfect|awesome|works|it|[^ -~])|👍/;

/** What a prompt says of the turn before. Blame outweighs thanks. */
export function feedbackIn(prompt: string): 'positive' | 'negative' | null {
  const clauses = sentencesIn(prompt.slice(0, PROMPT_OPENING))
    .slice(0, 2)
    .filter((sentence) => !isQuestion(sentence))
    .flatMap(clausesIn)
    .filter((clause) => !/\b(?:if|when|unless|whether)\b|如果|是否|对不对/.test(clause));
  if (clauses.some((clause) => MAY_BLAME.test(clause) && BLAME.test(clause))) return 'negative';
  // Thanks that follow a request are only politeness.
  const opening = clauses.find((clause) => !/^(?:ok|okay|yes|yep|好的?|嗯)[.!。]?$/.test(clause));
  return opening && MAY_PRAISE.test(opening) && PRAISE.test(opening) ? 'positive' : null;
}
