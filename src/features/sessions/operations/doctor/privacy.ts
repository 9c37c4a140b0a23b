import * as Effect from 'effect/Effect';
import { KNOWLEDGE } from '../../../../core/places.ts';
import type { ObserverSettings } from '../../../../core/spec/observer.ts';
import { plural } from '../../../../core/text.ts';
import { joinPath } from '../../../../core/tree.ts';
import { asWarning, type Check, info, ofHome, type Remark, warn } from '../../../../engine/doctor/check.ts';
import { requireHome } from '../../../../engine/home.ts';
import { readObserver } from '../../../../engine/inputs/user-settings.ts';
import type { Program } from '../../../../engine/program.ts';
import type { Observation } from '../../model/hook/observation.ts';
import { HASH_KEY, HEARD, SEGMENTS, SPOOL, TOKENS } from '../../model/hook/places.ts';
import { KEPT_CHARS } from '../../model/hook/privacy.ts';
import { observationsIn } from '../../model/trace/record.ts';
import { spanOf } from '../../model/trace/spans.ts';
import { damageIn, readStore, recordsIn } from '../traces/store.ts';

const HASHED = 'a keyed hash and the length';

const upTo = (chars: number): string => `redacted text, up to ${plural(chars, 'character')}`;

const switchOff = (key: string): string => `Set \`${key} = false\` under [observer] when you no longer need it.`;

function kept({ enabled, strict, previews, raw_payloads, live_log }: ObserverSettings): ReadonlyArray<Remark> {
  if (!enabled) return [info('The observer is off, so no turn is recorded.')];
  const results = `Tool output, answers and injected context: ${previews ? upTo(KEPT_CHARS.preview) : HASHED}.`;
  return [
    info(`Strict mode is ${strict ? 'on' : 'off'}.`),
    info(`Prompts: ${strict ? HASHED : upTo(KEPT_CHARS.prompt)}.`),
    info(`Commands and paths: ${strict ? HASHED : upTo(KEPT_CHARS.subject)}.`),
    previews ? warn(results, switchOff('previews')) : info(results),
    raw_payloads
      ? warn("Raw payloads: kept whole, redacted, with the files' contents.", switchOff('raw_payloads'))
      : info('Raw payloads: not kept.'),
    info('Always: times, IDs, outcomes, and the names of the agent, model, tools and repository.'),
    info(`The live log is ${live_log ? "on: each observation also goes to the hook's stderr" : 'off'}.`),
  ];
}

const PLACES = {
  [`${SPOOL}/`]: 'the latest turns of each session',
  [`${SEGMENTS}/`]: 'the earlier turns, a file for each day',
  [`${TOKENS}/`]: "projects' paths, for the MCP server",
  [`${HEARD}/`]: 'when a hook last fired in each repository',
  [`${KNOWLEDGE}/`]: 'memories, skills and recipes, with their ledgers and index',
  [HASH_KEY]: 'the key of the hashes',
};

const places: Program<ReadonlyArray<Remark>> = Effect.map(requireHome, ({ folder }) =>
  Object.entries(PLACES).map(([name, holds]) => info(`${joinPath(folder, name)} holds ${holds}.`)),
);

function hasText(seen: Observation): boolean {
  const output = seen.type === 'tool_finished' ? seen.output : null;
  return [seen.cwd, spanOf(seen).subject, output].some((excerpt) => excerpt?.text !== undefined);
}

/** The settings speak only for what is written from now on. */
const stored: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const files = yield* readStore();
  const all = observationsIn(recordsIn(files));
  const damage = (yield* damageIn(files)).map(asWarning);
  if (!all[0]) return [info('No observation is stored.'), ...damage];
  const [texts, raws] = [all.filter(hasText).length, all.filter(({ raw }) => raw !== undefined).length];
  const since = `${plural(all.length, 'observation')} of all projects since ${all[0].at.slice(0, 10)}`;
  return [
    info(`${since}: ${texts} with text, ${raws} with a raw payload.`),
    info('They stay until `assay traces prune --older-than-days N` removes them; 0 removes all.'),
    ...damage,
  ];
});

export const PRIVACY_CHECKS: ReadonlyArray<Check> = [
  { name: 'kept', topics: ['privacy'], needs: 'folder', run: () => Effect.map(readObserver, kept) },
  { name: 'places', topics: ['privacy'], needs: 'host', run: () => places },
  { name: 'stored', topics: ['privacy'], needs: 'host', run: () => ofHome(stored) },
];
