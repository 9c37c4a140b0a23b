import { isCommandLike } from '../../../core/documents/misplaced.ts';
import { type CodeInProse, isOnlyCode, isSeparator, spansIn } from './spans.ts';

const NEGATED = /(?:\bnot|n['’]t|\bnever|\bwithout) (?:\w+ )?$/i;
const IS_SUBJECT = /^\s(?:must|should|is|has|exists|contains|shows|returns|redirects)\b(?! (?:pass|succeed|exit))/;
const RUN = /\b(?:run|runs|running|execute)[:\s]{0,3}$/i;
const OUTCOME = /\b(?:prints?|outputs?|shows?|returns?|contains?|says?|expect(?:s|ed)?|is|be)[:\s]{0,3}$/i;

/** A sentence also puts files, routes and output in backticks, and those must not be run. */
function commandsAmong(spans: ReadonlyArray<CodeInProse>): ReadonlyArray<string> {
  let follows = false;
  return spans.flatMap(({ code, before, after }, index) => {
    const isListed = follows && isSeparator(before) && !IS_SUBJECT.test(after);
    const isMarked = RUN.test(before) || isListed || /^\s(?:pass|succeed|exit)/.test(after);
    const hasArguments = index === 0 && /^[a-z][\w./-]* \S/.test(code);
    follows = !NEGATED.test(before) && (isMarked || (!OUTCOME.test(before) && (hasArguments || isCommandLike(code))));
    return follows ? code : [];
  });
}

export interface Verification {
  readonly commands: ReadonlyArray<string>;
  /** The text, if it says more than its commands. */
  readonly prose: string | null;
}

/** Reads a text that may be a command, a sentence with commands in it, or a check for a person. */
export function readVerification(text: string): Verification {
  const spans = spansIn(text);
  if (isOnlyCode(text)) return { commands: spans.map(({ code }) => code).filter(Boolean), prose: null };
  if (spans.length > 0) return { commands: commandsAmong(spans).filter(Boolean), prose: text };
  if (isCommandLike(text)) return { commands: [text], prose: null };
  const quoted = Array.from(text.matchAll(/\brun:? ["“]([^"“”]+)["”]/gi), ([, command = '']) => command);
  return { commands: quoted.filter(isCommandLike), prose: text };
}
