import { clausesIn, isQuestion, sentencesIn } from './prose.ts';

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
  // Thanks that follow a request are manners.
  const opening = clauses.find((clause) => !/^(?:ok|okay|yes|yep|好的?|嗯)[.!。]?$/.test(clause));
  return opening && MAY_PRAISE.test(opening) && PRAISE.test(opening) ? 'positive' : null;
}
