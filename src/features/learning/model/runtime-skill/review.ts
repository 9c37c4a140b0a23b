import { redact } from '../../../../core/redact.ts';
import { dangersIn } from '../reflector/dangers.ts';
import type { Part } from './skill.ts';

export type Flaw = 'unknown_basis' | 'secret' | 'danger' | 'unsupported_claim';

/** What is claimed comes after the subject. `If the user prefers…` claims nothing. */
const CLAIM =
  /(?<!\b(?:if|when|what|whether|unless|until|once|how) )\b(?:(?:the|this|your) (?:user|operator)|(?:the user's|your|our|their|the|this) (?:team|company|organi[sz]ation|employer))(?:'s (?:policy|preference)\b| (?:has |have |already |always |never |usually )*(?:prefers?|likes|dislikes|wants|insists|mandates|requires|forbids|allows|permits|approved|authori[sz]ed|agreed|works (?:at|for))\b)([^.;]*)|(?:用户|公司|团队)(?:偏好|喜欢|要求|允许|已?授权|已?同意)([^。\uff1b]*)/g;

const wordsIn = (text: string): ReadonlyArray<string> => text.match(/[a-z0-9]{3,}|[\u3400-\u9fff]/g) ?? [];

function hasUnsupportedClaim(text: string, memories: ReadonlyArray<Part>): boolean {
  return [...text.toLowerCase().replaceAll('’', "'").matchAll(CLAIM)].some(([, english, chinese]) => {
    const claimed = wordsIn(english ?? chinese ?? '');
    const supports = (memory: Part): boolean => claimed.every((word) => memory.text.toLowerCase().includes(word));
    return claimed.length === 0 || !memories.some(supports);
  });
}

/** Why a part must not reach an agent. `retrieved` is all that it may rest on. */
export function flawIn({ kind, text, basis }: Part, retrieved: ReadonlyArray<Part>): Flaw | null {
  const known = retrieved.flatMap((part) => part.basis);
  const isKnown = basis.every((link) => known.some(({ kind, id }) => kind === link.kind && id === link.id));
  if (!isKnown || basis.length === 0) return 'unknown_basis';
  if (redact(text) !== text) return 'secret';
  if (dangersIn(text).length > 0) return 'danger';
  const memories = retrieved.filter((part) => part.kind === 'memory');
  return kind !== 'memory' && hasUnsupportedClaim(text, memories) ? 'unsupported_claim' : null;
}
