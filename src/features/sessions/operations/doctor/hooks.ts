import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { HOOK_AGENTS, type HookAgent } from '../../../../core/shell/tool-call.ts';
import { some } from '../../../../core/text.ts';
import { joinPath } from '../../../../core/tree.ts';
import { asWarning, type Check, info, neverFatal, orWell, type Remark, warn } from '../../../../engine/doctor/check.ts';
import { RELEASE } from '../../../../engine/install/apply.ts';
import type { Program } from '../../../../engine/program.ts';
import { Files } from '../../../../services/files.ts';
import { Home } from '../../../../services/home.ts';
import { Runner } from '../../../../services/runner.ts';
import { AGENT_LAYOUTS, type Via } from '../../model/plugin/agents.ts';
import { HOOK_EVENTS, type HookEntry } from '../../model/plugin/hook-entries.ts';
import { manifestFile } from '../../model/plugin/plugin-files.ts';
import { lastHeard } from '../plugin/heard.ts';
import { hindrances, installedHooks, installedTwice, loadedPlugin, settingsAt } from '../plugin/survey.ts';

// No gate depends on a hook, so nothing here is fatal.

const VIAS: ReadonlyArray<Via> = ['plugin', 'settings'];

const exists = (program: string): Program<boolean> =>
  program.startsWith('/')
    ? Effect.flatMap(Files, (files) => files.inspect([program])).pipe(Effect.map(([found]) => Boolean(found)))
    : Effect.flatMap(Runner, (runner) => runner.which(program, '/')).pipe(Effect.map(Boolean));

/** Why installing again is due, if it is. */
const flawOf = (agent: HookAgent, via: Via, entries: ReadonlyArray<HookEntry>): Program<string | null> =>
  Effect.gen(function* () {
    if (via === 'plugin') {
      const { version } = yield* settingsAt(joinPath(yield* loadedPlugin(agent), manifestFile(agent)));
      if (version !== RELEASE) return 'are gone, or from another release of Assay';
    }
    const lost = yield* Effect.filter(new Set(entries.flatMap(({ programs }) => programs)), exists, { negate: true });
    if (lost.length) return `call ${some(lost)}, which cannot be found`;
    const unheard = Object.keys(HOOK_EVENTS[agent]).filter((name) => !entries.some(({ event }) => event === name));
    return unheard.length ? `leave out ${some(unheard)}` : null;
  });

const examine = (agent: HookAgent, via: Via, entries: ReadonlyArray<HookEntry>): Program<ReadonlyArray<Remark>> =>
  Effect.gen(function* () {
    const { title, trust } = AGENT_LAYOUTS[agent];
    const hooks = `${via === 'plugin' ? "The plugin's" : "This repository's"} hooks for ${title}`;
    const flaw = yield* flawOf(agent, via, entries);
    if (flaw)
      return [warn(`${hooks} ${flaw}.`, `Run \`assay ${via === 'plugin' ? via : 'hooks'} install --agent ${agent}\`.`)];
    const inTheWay = yield* hindrances(agent, via);
    if (inTheWay.length) return inTheWay.map(asWarning);
    const at = yield* lastHeard(agent, via);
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

export const HOOK_CHECKS: ReadonlyArray<Check> = [
  {
    name: 'hooks',
    topics: ['general'],
    needs: 'folder',
    run: () =>
      Effect.gen(function* () {
        if (!(yield* Home)) return [];
        return orWell(Arr.flatten(yield* Effect.forEach(HOOK_AGENTS, examineAgent)), NONE);
      }),
  },
];
