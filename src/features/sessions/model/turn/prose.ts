/** Code, quotations and quoted lines are somebody else's words. Emphasis would hide where a word begins. */
export const ownWords = (text: string): string =>
  text
    .replace(/(```|~~~)[\s\S]*?(?:\1|$)/g, '\n')
    .replace(/^[ \t]*>.*$/gm, '')
    .replace(/`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」/g, 'it')
    .replace(/\*+/g, '')
    .replace(/’/g, "'")
    .toLowerCase();

export const sentencesIn = (text: string): string[] =>
  ownWords(text)
    .split(/(?<=[.!?])\s|(?<=[。!?\uff01\uff1f])(?=[^\s])|\n/)
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence !== '');

export const clausesIn = (sentence: string): string[] =>
  sentence
    .split(/[,;—–\uff0c\uff1b]|\s-\s|\b(?:but|however|although|though)\b|但是?|不过/)
    .map((clause) => clause.trim());

export const isQuestion = (sentence: string): boolean => /[?\uff1f吗]$/.test(sentence);
