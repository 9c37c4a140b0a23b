const KEEP = 'remember|memori[sz]e';
const STORE = 'save|store|record|retain|learn(?: from)?';
const THIS = String.raw`(?:any of |anything (?:of|from|in) )?(?:this|that|it|these|anything|what i)\b`;
const DO_NOT = "(?:do not|don'?t|never|no need to|not to|shouldn'?t|should not|must not)(?: ever)?";

const OPT_OUTS = [
  // "I don't remember where it is" asks for nothing.
  new RegExp(String.raw`(?<!\b(?:i|we|they)(?: really| just| still| can)? )\b${DO_NOT} (?:${KEEP})\b`),
  new RegExp(String.raw`\b${DO_NOT} (?:${STORE}) ${THIS}`),
  new RegExp(
    String.raw`\b${DO_NOT} (?:add|put|keep|commit|write|save|store) (?:\S+ ){0,4}(?:to|in|into|as) (?:your |a )?memory\b`,
  ),
  /\boff the record\b|(?<!(?:not|n'?t|never) )\bforget (?:this|that i|what i)\b/,
  // 别 also ends 分别 and 区别, which forbid nothing.
  /(?:不要|不用|不必|无需|無需|不需要|请勿|請勿|(?<![分区區特类類识識级級])[别別])(?:把[^，。,.]{1,20})?(?:[记記]|(?:保存|存储|存儲)[这這此])/,
];

/** Whether a prompt asks that nothing be learned from it. In doubt it does: a lost memory can be stated again. */
export function optsOut(prompt: string): boolean {
  const text = prompt.normalize('NFKC').toLowerCase().replace(/[‘’]/g, "'").replace(/[*_]/g, '').replace(/\s+/g, ' ');
  return OPT_OUTS.some((phrase) => phrase.test(text));
}
