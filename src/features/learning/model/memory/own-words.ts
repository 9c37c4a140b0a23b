import { unwrapped } from './unwrap.ts';

/** Each of the first three runs to the end of the text if it is never closed. */
const PASTED_BLOCKS = [
  /(`{3,9}|~{3,9}|""")[\s\S]*?(?:\1|$)/g,
  /<!--[\s\S]*?(?:-->|$)/g,
  /\/\*[\s*][\s\S]*?(?:\*\/|$)/g,
  /<([a-z][\w-]*)(?:\s[^<>]*)?>[\s\S]*?<\/\1>/gi,
];

/** A quotation, indented code, a comment, a shell prompt, a diff, a table, or a line of a log. */
const PASTED_LINE =
  /^(?: {4}|\t| *(?:[>$#|+{}@]|\/\/|-\S|\[[^\]]*\]|\d{4}-\d\d-\d\d|\d\d:\d\d|at \S+ \(|[!-~]+:\d+|(?:npm )?(?:ERR|WARN|INFO|DEBUG|FATAL|FAIL|TRACE)|(?:\w*[Ee]rror|[Ww]arning|hint|remote|fatal):))|(?:[{}]|\);) *$/;

/** What follows such words is someone else's, up to the end: nothing marks where a paste stops. */
const HANDOVER =
  /(?:\b(?:says?|said|wrote|reads|prints?|printed|output|logs?|error|message|readme|docs?|issue|comment|e-?mail|ticket|file|page|text|following|below|translate|summari[sz]e|explain|proofread|got|here(?:'s| is))\b|日志|输出|报错|错误|如下|写着|写道|说|翻译|总结|内容)(?:[^.:：。\n]|\.\w){0,40}(?::\s|：)[\s\S]*/i;

const QUOTED = /"[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|‘[^’]*’|(?<![\w'])'[^'\n]*'(?!\w)|`[^`\n]*`/g;

/** Long enough to be someone's sentence. What is shorter is a name, and what is in backticks mostly a command. */
const isSpeech = (quoted: string): boolean =>
  quoted.startsWith('`')
    ? /[.!?] |[。！？]/.test(quoted)
    : quoted.split(/\s+/).length > 2 || (quoted.match(/\p{sc=Han}/gu)?.length ?? 0) > 4;

/** Stands for someone else's words. Its whole sentence goes, since half of one would say something else. */
const GAP = '\uFFFC';

export const sentencesOf = (text: string): string[] =>
  text
    .split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.)\s+|(?<=[。！？；])|\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);

/** A prompt without the code, logs and quotations that were pasted into it, one sentence to a line. */
export function ownWordsOf(prompt: string): string {
  const typed = PASTED_BLOCKS.reduce((text, block) => text.replace(block, '\n'), prompt.replace(/\r\n?/g, '\n'))
    .replace(QUOTED, (quoted) => (isSpeech(quoted) ? GAP : quoted))
    .replace(HANDOVER, GAP);
  return unwrapped(typed.split('\n').map((line) => (PASTED_LINE.test(line) ? '' : line)))
    .flatMap((line) => sentencesOf(line.replace(/^ *(?:[-*•]|\d+[.)]) +/, '')))
    .filter((sentence) => !sentence.includes(GAP))
    .join('\n');
}
