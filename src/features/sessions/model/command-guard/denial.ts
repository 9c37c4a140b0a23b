import { UNKNOWN } from '../../../../core/shell/paths.ts';
import type { GuardRule } from '../../../../core/spec/observer.ts';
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
