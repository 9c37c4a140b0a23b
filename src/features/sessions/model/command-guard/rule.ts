import type { ShellPlace } from '../../../../core/shell/invocation.ts';
import { UNKNOWN } from '../../../../core/shell/paths.ts';
import type { GuardRule, GuardSettings } from '../../../../core/spec/observer.ts';
import { oneLine } from '../../../../core/text.ts';

export interface Denial {
  readonly rule: GuardRule;
  readonly reason: string;
  readonly instead: string;
}

/** A piece of the agent's command, short and on one line. */
export const shown = (text: string): string =>
  `\`${oneLine(text, 160)
    .replaceAll(UNKNOWN, '…')
    .replace(/[\p{Cc}`]/gu, '?')}\``;

/** What the agent reads. */
export const denialText = ({ rule, reason, instead }: Denial): string =>
  `Assay denied this call (${rule}). ${reason} ${instead} If only this call will do, ask the user to make it.`;

/** Where an agent may write in a repository. Folders are absolute, with links resolved. */
export interface Bounds {
  /** The project's root. */
  readonly root: string;
  /** Globs, relative to the project's root in any checkout. */
  readonly protected: ReadonlyArray<string>;
  /** Globs, relative in the same way, that the active work's contract lets it change all the same. */
  readonly mayChange: ReadonlyArray<string>;
  readonly work: {
    readonly id: string;
    /** The top of the checkout that has the work's branch. */
    readonly checkout: string;
    /** The project's root in that checkout. */
    readonly root: string;
    /** Nothing but that checkout and `scratch` may be written. */
    readonly confined: boolean;
  } | null;
  readonly otherCheckouts: ReadonlyArray<string>;
  /** Folders that may always be written, except for a checkout that lies in one. */
  readonly scratch: ReadonlyArray<string>;
  /** Resolves the links in as much of the path as exists. */
  readonly realPath: (path: string) => string;
}

export interface CallContext {
  readonly place: ShellPlace;
  readonly settings: GuardSettings;
  /** The top of the git checkout that holds `place.cwd`. */
  readonly checkout: string | null;
  /** Asked only when a call writes something. With `null`, the rules that need bounds do not apply. */
  readonly bounds: () => Bounds | null;
  /** Tells `git checkout src` from a change of branch. Without it, the look of the name decides. */
  readonly exists?: (path: string) => boolean;
}
