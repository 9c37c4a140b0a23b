import * as Effect from 'effect/Effect';
import { KNOWLEDGE, USER_CONFIG } from '../../../core/places.ts';
import { HOOK_AGENTS, type HookAgent } from '../../../core/shell/tool-call.ts';
import type { ObserverSettings } from '../../../core/spec/observer.ts';
import { plural, some } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { asWarning, type DoctorCheck, info, neverFatal, orInfo, type Remark, warn } from '../../../engine/diagnosis.ts';
import { RELEASE } from '../../../engine/operations/project/owned-files.ts';
import type { Program } from '../../../engine/program.ts';
import { readObserver } from '../../../engine/settings.ts';
import { Files } from '../../../services/files.ts';
import { Home } from '../../../services/home.ts';
import { Runner } from '../../../services/runner.ts';
import type { Observation } from '../model/hook/observation.ts';
import { HASH_KEY, LAST_FIRED, SEGMENTS, SPOOL, TOKENS } from '../model/hook/places.ts';
import { KEPT_CHARS } from '../model/hook/privacy.ts';
import { AGENT_LAYOUTS, type Via } from '../model/plugin/agents.ts';
import { HOOK_EVENTS, type HookEntry } from '../model/plugin/hook-entries.ts';
import { manifestFile } from '../model/plugin/plugin-files.ts';
import { observationsIn } from '../model/trace/schema.ts';
import { countStatuses, spanOf } from '../model/trace/trace.ts';
import { hookBlockers, installedHooks, installedTwice, lastFired, loadedPlugin, settingsAt } from './plugin-state.ts';
import { damageIn, readStore, recordsIn } from './trace-store.ts';
import { selectTurns } from './traces.ts';

// No gate depends on a hook, so nothing here is fatal.

const VIAS: ReadonlyArray<Via> = ['plugin', 'settings'];

const exists = (program: string): Program<boolean> =>
  program.startsWith('/')
    ? Effect.flatMap(Files, (files) => files.inspect([program])).pipe(Effect.map(([found]) => Boolean(found)))
    : Effect.flatMap(Runner, (runner) => runner.which(program, '/')).pipe(Effect.map(Boolean));

/** Why installing again is due, if it is. */
const reinstallReason = (agent: HookAgent, via: Via, entries: ReadonlyArray<HookEntry>): Program<string | null> =>
  Effect.gen(function* () {
    if (via === 'plugin') {
      const { version } = yield* settingsAt(joinPath(yield* loadedPlugin(agent), manifestFile(agent)));
      if (version !== RELEASE) return 'are gone, or from another release of Assay';
    }
    const lost = yield* Effect.filter(new Set(entries.flatMap(({ programs }) => programs)), exists, { negate: true });
    if (lost.length) return `call ${some(lost)}, which cannot be found`;
    const missing = Object.keys(HOOK_EVENTS[agent]).filter((name) => !entries.some(({ event }) => event === name));
    return missing.length ? `leave out ${some(missing)}` : null;
  });

const examine = (agent: HookAgent, via: Via, entries: ReadonlyArray<HookEntry>): Program<ReadonlyArray<Remark>> =>
  Effect.gen(function* () {
    const { title, trust } = AGENT_LAYOUTS[agent];
    const hooks = `${via === 'plugin' ? "The plugin's" : "This repository's"} hooks for ${title}`;
    const reason = yield* reinstallReason(agent, via, entries);
    if (reason)
      return [
        warn(`${hooks} ${reason}.`, `Run \`assay ${via === 'plugin' ? via : 'hooks'} install --agent ${agent}\`.`),
      ];
    const inTheWay = yield* hookBlockers(agent, via);
    if (inTheWay.length) return inTheWay.map(asWarning);
    const at = yield* lastFired(agent, via);
    if (at) return [info(`${hooks} last fired at ${at}.`)];
    if (!(yield* exists(agent))) return [info(`${hooks} have not fired, and ${agent} is not on the PATH.`)];
    return [warn(`${hooks} are installed, but have not fired.`, trust[via])];
  });

const examineAgent = (agent: HookAgent): Program<ReadonlyArray<Remark>> =>
  Effect.gen(function* () {
    const remarks: Remark[] = [];
    let ways = 0;
    for (const via of VIAS) {
      const found = Effect.flatMap(installedHooks(agent, via), (entries) => {
        if (entries) ways++;
        return entries ? examine(agent, via, entries) : Effect.succeed([]);
      });
      remarks.push(...(yield* neverFatal(found)));
    }
    return ways > 1 ? [...remarks, asWarning(installedTwice(agent))] : remarks;
  });

const NONE = 'None are installed. `assay plugin install` brings Assay into your own sessions.';

const hooks = Effect.map(Effect.forEach(HOOK_AGENTS, examineAgent), (remarks) => orInfo(remarks.flat(), NONE));

const health: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const { turns, warnings } = yield* selectTurns({ everywhere: true });
  const { open, stale, failed } = countStatuses(turns);
  const hint =
    'See `assay traces audit`. Unless the agent was killed, its Stop hook does not fire. Pruning clears this.';
  return [
    info(`${plural(turns.length, 'trace')} in all projects: ${open} open, ${stale} stale, ${failed} failed.`),
    ...(stale ? [warn(`No end was seen of ${plural(stale, 'turn')}.`, hint, 'stalled')] : []),
    ...warnings.map(asWarning),
  ];
});

const observer: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const own = joinPath((yield* Home).folder, USER_CONFIG);
  return yield* Effect.match(readObserver, {
    // The project's files have a row of their own.
    onFailure: ({ issues }) => issues.filter(({ message }) => message.includes(own)).map(asWarning),
    onSuccess: ({ enabled, live_log }) => [
      info(enabled ? `It is on, and its live log is ${live_log ? 'on' : 'off'}.` : 'It is off.'),
    ],
  });
});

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
  [`${LAST_FIRED}/`]: 'when a hook last fired in each repository',
  [`${KNOWLEDGE}/`]: 'memories, skills and recipes, with their ledgers and index',
  [HASH_KEY]: 'the key of the hashes',
};

const places: Program<ReadonlyArray<Remark>> = Effect.map(Home, ({ folder }) =>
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

export const SESSION_CHECKS: ReadonlyArray<DoctorCheck> = [
  { name: 'hooks', topics: ['general'], needs: 'folder', run: () => hooks },
  { name: 'traces', topics: ['general'], needs: 'host', run: () => neverFatal(health) },
  { name: 'observer', topics: ['general'], needs: 'folder', run: () => neverFatal(observer) },
  { name: 'kept', topics: ['privacy'], needs: 'folder', run: () => Effect.map(readObserver, kept) },
  { name: 'places', topics: ['privacy'], needs: 'host', run: () => places },
  { name: 'stored', topics: ['privacy'], needs: 'host', run: () => neverFatal(stored) },
];
