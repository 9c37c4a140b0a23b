import { UNKNOWN } from '../../../../core/shell/paths.ts';
import { oneLine } from '../../../../core/text.ts';

/** The names that `off` takes. */
export const GUARD_RULES = [
  'hard_reset',
  'forced_clean',
  'forced_push',
  'discard_changes',
  'forced_branch_delete',
  'drop_stash',
  'rewrite_history',
  'drop_reflog',
  'wipe_database',
  'remove_root',
  'remove_home',
  'remove_checkout',
  'remove_git',
  'write_git',
  'protected_path',
  'outside_worktree',
  'self_approval',
  'require_work',
  'deny',
  'too_large',
] as const;

export type GuardRule = (typeof GUARD_RULES)[number];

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
