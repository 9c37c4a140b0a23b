import { fingerprint } from '../digest.ts';
import type { Change } from '../tree.ts';

/** Files such as `PLANS.md`, `notes/idea.txt` or `docs/implementation-plan.md`, in which an agent thinks aloud. */
const NOTE =
  /(^|[/._ -])(plans?|planning|notes?|todos?|journal|progress|scratch(pad)?|status|summary|roadmap)([/._ \d-]|$)/i;
const PROSE = /(\.(md|mdx|markdown|txt|rst|org|log)|(^|\/)[A-Z_-]+)$/;

/** Names what a candidate changes, leaving notes and plans aside. Equal substance means no progress. */
export const substanceOf = (changes: ReadonlyArray<Change>): string =>
  fingerprint(
    changes
      .filter(({ path }) => !(PROSE.test(path) && NOTE.test(path)))
      .map(({ path, after }) => [path, after?.mode, after?.id]),
  );
