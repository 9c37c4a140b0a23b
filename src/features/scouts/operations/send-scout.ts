import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../core/errors.ts';
import { SCOUT_FILES } from '../../../core/places.ts';
import {
  commandLineOf,
  isBuiltIn,
  launchIssues,
  type Placeholders,
  roleIssues,
} from '../../../core/spec/profile-rules.ts';
import type { ScoutRole } from '../../../core/spec/roles.ts';
import { joinPath } from '../../../core/tree.ts';
import type { Work } from '../../../core/work/state.ts';
import { consultantFor } from '../../../engine/inputs/casting.ts';
import { readHistory } from '../../../engine/ledger/history.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { snapshotText } from '../../../engine/repository/stored.ts';
import { consult, placeFor } from '../../../engine/steps/consult.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import { type Errand, renderScoutPrompt } from '../model/prompt.ts';
import { addRun, type ScoutRun, unfinishedWork } from './scouts.ts';

/** Outside the repository, so that a scout that is run by hand leaves the tree clean. */
const scoutFolder = (id: string): Program<string> =>
  Effect.map(Project, ({ workspace }) => joinPath(workspace, SCOUT_FILES, id));

const promptFor = (work: Work, errand: Errand): Program<string> =>
  Effect.map(snapshotText(work, 'brief'), (brief) => renderScoutPrompt(work, brief, errand));

/** What to tell a scout that the operator starts. Records nothing. */
export const scoutPrompt = (id: string, role: ScoutRole): Program<string> =>
  Effect.gen(function* () {
    const { work } = yield* readHistory(id);
    return yield* promptFor(work, { role, file: joinPath(yield* scoutFolder(id), `${role}.md`) });
  });

export interface ScoutRequest {
  readonly role: ScoutRole;
  /** The default is the one that the execution policy names for scouts. */
  readonly agent?: string;
}

export interface PreparedScout {
  readonly run: ScoutRun;
  readonly prompt_path: string;
  /** The profile's command line, filled in. `null` for a built-in agent. */
  readonly command: { readonly argv: ReadonlyArray<string>; readonly cwd: string } | null;
}

/** Writes a scout's prompt and command line for the operator to run, and records the run. It starts nothing. */
export const prepareScout = (id: string, { role, agent: named }: ScoutRequest): Program<PreparedScout> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const work = yield* unfinishedWork(id);
    const { agent: name, profile } = yield* consultantFor('scout', { agent: named });
    const builtIn = isBuiltIn({ name, profile });
    if (!profile && !builtIn) {
      const hint = `Say how to start it under [agents.${name}] in .assay/config.toml.`;
      return yield* failure('agent_unavailable', `There is no agent named ${name}.`, hint);
    }
    yield* refuseIf(roleIssues({ name, profile }, role));
    const { view, cwd } = yield* placeFor(profile, work);
    const folder = yield* scoutFolder(id);
    const pathsFor = (run: string): Placeholders => ({
      prompt_path: joinPath(folder, run, 'prompt.md'),
      output_path: joinPath(folder, run, 'output.md'),
      log_path: joinPath(folder, run, 'log.txt'),
      cwd,
    });
    const run = yield* addRun(work, (run) =>
      Effect.gen(function* () {
        const { prompt_path, output_path: file } = pathsFor(run);
        const text = yield* promptFor(work, { role, file, form: profile?.output_contract });
        yield* files.remove([joinPath(folder, run)]);
        yield* files.write(prompt_path, text, { private: true });
        return { role, agent: name, tree: view.tree, prompt: yield* (yield* Artifacts).put(text), file };
      }),
    );
    const paths = pathsFor(run.id);
    const command = profile && !builtIn ? { argv: commandLineOf(profile, paths), cwd } : null;
    if (command) yield* files.write(joinPath(folder, run.id, 'command.json'), `${JSON.stringify(command, null, 2)}\n`);
    return { run, prompt_path: paths.prompt_path, command };
  });

export interface RunScoutRequest extends ScoutRequest {
  /** A person has agreed, as a profile with `requires_human_confirmation` demands. */
  readonly confirmed?: boolean;
}

/** Sends a scout, and records what it finds as raw. */
export const runScout = (
  id: string,
  { role, agent: named, confirmed }: RunScoutRequest,
): Program<{ readonly run: ScoutRun; readonly output: string }> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const work = yield* unfinishedWork(id);
    const flags = { agent: named };
    const { agent: name, profile } = yield* consultantFor('scout', flags);
    yield* refuseIf(roleIssues({ name, profile }, role));
    yield* refuseIf(launchIssues({ name, profile }, 'scout'));
    if (profile?.requires_human_confirmation && !confirmed) {
      return yield* failure('approval_needed', `The agent ${name} starts only when a person agrees.`, 'Add --yes.');
    }
    const prompt = yield* promptFor(work, { role, form: profile?.output_contract });
    const { answer, log, usage, model, view } = yield* consult({ role: 'scout', prompt, work, flags });
    if (profile?.output_contract === 'json' && Either.isLeft(Either.try(() => JSON.parse(answer)))) {
      const hint = `Mend the agent, or output_contract under [agents.${name}].`;
      return yield* failure('agent_unavailable', `The output of ${name} is not JSON.`, hint);
    }
    const known = {
      role,
      agent: name,
      tree: view.tree,
      prompt: yield* artifacts.put(prompt),
      turn: { model, usage, log: yield* artifacts.put(log) },
      output: yield* artifacts.put(answer),
    };
    return { run: yield* addRun(work, () => Effect.succeed(known)), output: answer };
  });
