import { gitCallOf } from '../../../../core/shell/git.ts';
import type { Invocation } from '../../../../core/shell/invocation.ts';
import { readOptions } from '../../../../core/shell/options.ts';
import { isAmong } from './launchers.ts';

const BROWSERS = 'ls eza exa tree find fd fdfind ast-grep';
const VIEWERS = 'cat bat batcat head tail less more nl tac view diff xxd od';
/** Their first operand is a pattern or a script. */
const FILTERS = 'grep egrep fgrep sed gsed awk gawk jq yq';
const SEARCHERS = 'rg ag ack';
const GIT_VIEWS = 'status diff show log grep blame ls-files ls-tree cat-file';

function operandsOf({ program, words }: Invocation): number {
  if (isAmong(VIEWERS, program))
    return readOptions(words, isAmong('head tail', program) ? 'n= c=' : '').operands.length;
  const options = readOptions(words, 'e|f|script= r|R|recursive A= B= C= m=');
  if (program.endsWith('grep') && options.has('recursive')) return 1;
  return options.operands.length - (options.has('script') ? 0 : 1);
}

/** Whether it shows the agent files. `isFed`: a pipe leads into it, so `npm test | tail` reads none. */
export function looksAtFiles(invocation: Invocation, isFed: boolean): boolean {
  const { program, words } = invocation;
  if (words.includes('--help') || words.includes('--version')) return false;
  if (isAmong(BROWSERS, program) || (isAmong(SEARCHERS, program) && !isFed)) return true;
  if (isAmong(`${VIEWERS} ${FILTERS} ${SEARCHERS}`, program)) return operandsOf(invocation) > 0;
  return isAmong(GIT_VIEWS, gitCallOf(invocation)?.subcommand);
}
