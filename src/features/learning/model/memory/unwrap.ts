/** A blank line, the end of a sentence, or a lead-in. */
const CLOSED = /^$|[.!?:。！？；：]$/;

/** Words that carry a sentence on, whatever came before them. */
const CARRIES_ON = /^(?:(?:unless|except|until|but|or|instead|rather|without|because|than)\b|除非|除了|但|或者|而不是)/;

/** Ends in the middle of a phrase. */
const DANGLES = /\s(?:the|an?|of|to|for|with|from|and|or|than|unless|except|is|are|should|must|use)$/;

/** Longer than a greeting. */
const CLAUSE = /\S \S+ \S|\p{sc=Han}{5}/u;

/** A blank line, an item of a list, or a request to remember. */
const BEGINS_AFRESH = /^(?:$|[-*•] |\d+[.)] |(?:please )?remember\b|from now on\b|请?[记記]住)/i;

/** A lower-case start shows little by itself, since many type each line that way. */
function continues(line: string, next: string, endsInStop: boolean): boolean {
  if (CLOSED.test(line) || BEGINS_AFRESH.test(next)) return false;
  if (CARRIES_ON.test(next) || DANGLES.test(line)) return true;
  if (!CLAUSE.test(line) || !/^[\p{Ll}\p{sc=Han}]/u.test(next)) return false;
  return /[,，、]$/.test(line) || (endsInStop && /(?:^|[.!?] )(?:[-*•] )?\p{Lu}/u.test(line));
}

/** Joins the lines of a wrapped sentence: "never push to main" is not what the user said, if "unless…" follows. */
export function unwrapped(typed: ReadonlyArray<string>): string[] {
  const lines = typed.map((line) => line.trim());
  const joined: string[] = [];
  for (const [at, next] of lines.entries()) {
    const line = joined.at(-1) ?? '';
    const closing = lines.slice(at).find((each) => /^$|[.!?](?: |$)/.test(each));
    if (continues(line, next, Boolean(closing)))
      joined.splice(-1, 1, `${line}${/[\p{sc=Han}，、]$/u.test(line) ? '' : ' '}${next}`);
    else joined.push(next);
  }
  return joined;
}
