/** Each runs to the end of the text if it is never closed. */
const PASTED_BLOCKS = [
  /(```+|~~~+|""")[\s\S]*?(?:\1|$)/g,
  /<!--[\s\S]*?(?:-->|$)/g,
  /\/\*\s[\s\S]*?(?:\*\/|$)/g,
  /<([a-z][\w-]*)(?:\s[^<>]*)?>[\s\S]*?<\/\1>/gi,
  // A quotation of several lines, or one that is long enough to be someone's sentence and not a name.
  /(?<![\w"])"(?=\S)(?:[^"\s]*\s+){2}[^"]*"|“(?:[^”\s]*\s+){2}[^”]*”|(?<![\w'])'(?=\S)(?:[^'\s]* +){2}[^'\n]*'(?!\w)/g,
  /[“「『"][^”」』"\s]*(?:\p{sc=Han}[^”」』"\s\p{sc=Han}]*){5}[^”」』"\s]*[”」』"]/gu,
  /`[^`\n]*[.!?。！？] [^`\n]*`/g,
];

/** A quotation, indented code, a comment, a shell prompt, a diff, a table, or a line of a log. */
const PASTED_LINE =
  /^(?: {4}|\t|\s*(?:[>$#|+{}@]|\/\/|-\S|\[[^\]]*\]|\d{4}-\d\d-\d\d|\d\d:\d\d|at \S+ \(|\S+:\d+|(?:npm )?(?:ERR|WARN|INFO|DEBUG|FATAL|FAIL|TRACE)|(?:\w*[Ee]rror|[Ww]arning|hint|remote|fatal):))|[{}]\s*$|\);\s*$/;

/** What follows such words is someone else's, up to the end: nothing marks where a paste stops. */
const HANDOVER =
  /(?:\b(?:says?|said|wrote|reads|prints?|printed|output|logs?|error|message|readme|docs?|issue|comment|e-?mail|ticket|file|page|text|following|below|translate|summari[sz]e|explain|proofread|got|here(?:'s| is))\b|日志|输出|报错|错误|如下|写着|写道|说|翻译|总结|内容)[^.:：。\n]{0,40}(?::\s|：)[\s\S]*/i;

/** A prompt without the code, logs and quotations that were pasted into it. What is left, the user said. */
export const ownWordsOf = (prompt: string): string =>
  PASTED_BLOCKS.reduce((text, block) => text.replace(block, '\n'), prompt.trimEnd().replace(/\r\n?/g, '\n'))
    .replace(HANDOVER, '')
    .split('\n')
    .filter((line) => line.trim() !== '' && !PASTED_LINE.test(line))
    .join('\n');

export const sentencesOf = (text: string): string[] =>
  text
    .split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|\d)\.)\s+|(?<=\D\d+\.)\s+(?=[A-Z])|(?<=[。！？；])|\n/)
    .map((sentence) => sentence.replace(/^\s*(?:[-*•]|\d+[.)])\s+/, '').trim())
    .filter(Boolean);
