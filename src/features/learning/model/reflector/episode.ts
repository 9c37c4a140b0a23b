import { plain } from '../../../../core/plain.ts';
import { redact } from '../../../../core/redact.ts';
import { clip, oneLine, some } from '../../../../core/text.ts';
import { excerpt } from '../../../../core/validation/excerpt.ts';
import type { LearningSource, SourceRole } from '../knowledge/sources.ts';

const SOURCE_CHARS = 3000;
const MOST_OF_A_ROLE = 5;
const MOST_PATHS = 12;

/** An agent names its files, and a name with spaces or signs in it could be a sentence. */
const PLAIN_PATH = /^[\p{L}\p{N}_@./+-]{1,120}$/u;

/** A check that Assay saw fail, and then pass once these files had changed. */
export interface Repair {
  readonly command: string;
  readonly paths: ReadonlyArray<string>;
}

/** Something that went well in the end, as far as it may be shown to a model. All of it is redacted. */
export interface Episode {
  readonly origin: string;
  readonly project: string | null;
  /** Who did it. That decides whether the background worker may show it to the model. */
  readonly agent: string;
  /** In the user's words. */
  readonly title: string;
  readonly repairs: ReadonlyArray<Repair>;
  readonly sources: ReadonlyArray<LearningSource>;
}

type Told = Readonly<Record<SourceRole, ReadonlyArray<string>>>;

export const pathList = (paths: ReadonlyArray<string>, most = MOST_PATHS): string =>
  some(
    paths.filter((path) => PLAIN_PATH.test(path)),
    most,
  );

export const repairLine = ({ command, paths }: Repair): string =>
  `\`${command}\` failed, and passed after changes to ${pathList(paths) || 'the code'}.`;

/** Texts are redacted before they are cut, since half a secret is not recognised. */
export function episodeOf(facts: Omit<Episode, 'sources'>, told: Told, secrets: ReadonlyArray<string>): Episode {
  const safe = (text: string): string => redact(plain(text), secrets).trim();
  const repairs = facts.repairs.slice(0, MOST_OF_A_ROLE).map(({ command, paths }) => ({
    command: oneLine(safe(command), 300),
    paths: paths.filter((path) => PLAIN_PATH.test(path) && safe(path) === path),
  }));
  const texts: Told = { ...told, check: [[...repairs.map(repairLine), ...told.check].join('\n')] };
  const sources = (['user', 'check', 'assistant', 'tool'] as const).flatMap((role) =>
    [...new Set(texts[role].filter((text) => text.trim()))]
      .slice(0, MOST_OF_A_ROLE)
      .map((text) => ({ role, text: (role === 'tool' ? excerpt : clip)(safe(text), SOURCE_CHARS) })),
  );
  return {
    ...facts,
    title: oneLine(safe(facts.title), 120),
    repairs,
    sources: sources.map((source, at) => ({ id: `S${at + 1}`, ...source })),
  };
}
