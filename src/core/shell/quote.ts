/** The text as one word of a shell line, quoted only if it must be. */
export const shellWord = (text: string): string =>
  /^[\w./@:+,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
