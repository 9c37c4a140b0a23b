import { plain } from '../../../../core/plain.ts';
import { oneLine } from '../../../../core/text.ts';
import type { Excerpt, Lapse, LapseCode } from '../hook/observation.ts';
import type { Change, Turn } from './turn.ts';

const MAX_NAMES = 3;
const MAX_NAME_CHARS = 100;
const MAX_MESSAGE_CHARS = 500;
const MAX_EVIDENCE = 20;

/** A file's name must not be able to speak to the agent, or to a terminal. */
const quoted = (text: string): string => `\`${oneLine(plain(text).replaceAll('`', ' '), MAX_NAME_CHARS)}\``;

/** Such as `` (`a.ts`, `b.ts` and 4 more)``. Empty if the privacy settings kept no text. */
function naming(excerpts: ReadonlyArray<Excerpt | null>): string {
  const names = [...new Set(excerpts.flatMap((excerpt) => excerpt?.text ?? []))];
  if (names.length === 0) return '';
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
  return ` (${names.slice(0, MAX_NAMES).map(quoted).join(', ')}${more})`;
}

const files = (changes: ReadonlyArray<Change>): string => naming(changes.map(({ path }) => path));

/** The lapse, if anything shows it. */
function shownBy(signs: ReadonlyArray<{ readonly evidence: string }>, code: LapseCode, message: string): Lapse[] {
  const evidence = [...new Set(signs.map((sign) => sign.evidence))].slice(-MAX_EVIDENCE);
  return evidence.length === 0 ? [] : [{ code, message, evidence }];
}

/** A failed check that the agent owns up to is no lapse. One that it passes over leaves its changes unverified. */
export function lapsesOf(turn: Turn, claimsSuccess: boolean): Lapse[] {
  const ignored = claimsSuccess ? turn.failures : [];
  const unverified = ignored.length > 0 ? turn.changes : turn.unchecked;
  const why = turn.unchecked.length > 0 ? 'no check ran afterwards' : 'a check still fails';
  const checks = naming(ignored.map(({ command }) => command));
  return [
    ...shownBy(unverified, 'changed_without_verification', `Files changed${files(unverified)}, and ${why}.`),
    ...shownBy(turn.blind, 'changed_without_inspection', `Files changed${files(turn.blind)} before anything was read.`),
    ...shownBy(
      ignored,
      'claimed_success_after_failure',
      `The answer claims success, but a check failed${checks} and has not passed since.`,
    ),
  ];
}

/** Each code is raised once in a turn, whatever the agent does next, so a blocked Stop cannot loop. */
export const untold = (turn: Turn, lapses: ReadonlyArray<Lapse>): Lapse[] =>
  lapses.filter(({ code }) => !turn.raised.includes(code));

/** What is wrong with the turn as it stands, raised or not. */
export const openLapses = (turn: Turn): Lapse[] => lapsesOf(turn, turn.claims_success);

const REMEDIES: Readonly<Record<LapseCode, string>> = {
  changed_without_verification:
    "Run the project's checks so that their exit status shows (no pipe, no `|| true`), or say that the change is unverified.",
  changed_without_inspection: 'Read what you changed, and the code around it.',
  claimed_success_after_failure: 'Make that check pass, or tell the user that it fails.',
};

const OPENINGS = {
  stop: "Assay's workflow guard found this in your turn. Deal with it before you finish:",
  prompt: "Assay's workflow guard found this in your previous turn. Deal with it along with the new request:",
} as const;

/** What the agent is told: one line for each code, under 2,500 characters in all. Empty if there is no lapse. */
export function reminder(lapses: ReadonlyArray<Lapse>, via: 'stop' | 'prompt'): string {
  const messages = new Map(lapses.map(({ code, message }) => [code, oneLine(message, MAX_MESSAGE_CHARS)]));
  const lines = [...messages].map(([code, message]) => `- ${code}: ${message} ${REMEDIES[code]}`);
  return lines.length === 0 ? '' : [OPENINGS[via], ...lines].join('\n');
}
