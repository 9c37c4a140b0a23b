import { fingerprint } from '../digest.ts';
import type { Change } from '../tree.ts';

/** Files such as `PLANS.md`, `ExecPlan.md`, `notes/idea.txt` or `docs/implementation-plan.md`, in which an agent thinks aloud. */
const NOTE =
  /(^|[/._ -])(plans?|planning|notes?|todos?|journal|progress|scratch(pad)?|status|summary|roadmap)([/._ \d-]|$)/i;
const PROSE = /(\.(md|mdx|markdown|txt|rst|org|log)|(^|\/)[A-Z_-]+)$/;

const isNote = (path: string): boolean => PROSE.test(path) && NOTE.test(path.replace(/([a-z])([A-Z])/g, '$1 $2'));

/** Names what a candidate changes, leaving notes and plans aside. Equal substance means no progress. */
export const substanceOf = (changes: ReadonlyArray<Change>): string =>
  fingerprint(changes.filter(({ path }) => !isNote(path)).map(({ path, after }) => [path, after?.mode, after?.id]));
