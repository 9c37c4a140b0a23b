import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../core/issue.ts';
import type { WorkSpec } from '../../core/spec/work-spec.ts';
import { oneLine } from '../../core/text.ts';
import { joinPath } from '../../core/tree.ts';
import { Project } from '../../services/project.ts';
import { Runner } from '../../services/runner.ts';
import { readConfig, storedProfiles } from '../inputs/settings.ts';
import type { Program } from '../program.ts';
import type { Launch } from './launch.ts';
import { probe } from './launch-probe.ts';

const OFFLINE = ['-P', ':workspace'];
const ONLINE = ['-c', 'permissions.assay={extends=":workspace",network={enabled=true}}', '-P', 'assay'];

/** Codex starts in the folder that it makes writable. The shell also gives a missing program its usual status. */
const ENTER = 'cd -- "$1" || exit 127; shift; exec "$@"';

export interface SandboxSettings {
  /** The Codex program, as the configuration names it. */
  readonly command: string;
  /** Where it is. `null` if it is not installed. */
  readonly path: string | null;
  readonly network: boolean;
}

/** `null` if the sandbox is off. Codex is found from the operator's checkout, and never from a room that an agent wrote. */
export const sandboxSettings = (
  spec: Pick<WorkSpec, 'agents' | 'directory' | 'workflow'>,
): Program<SandboxSettings | null> =>
  Effect.gen(function* () {
    const { validation_sandbox, network } = spec.workflow.execution;
    if (!validation_sandbox) return null;
    const stored = yield* storedProfiles(spec);
    const command = (stored?.codex ?? (yield* readConfig).agents.codex)?.command ?? 'codex';
    const root = joinPath((yield* Project).checkout, spec.directory);
    return { command, path: yield* (yield* Runner).which(command, root), network };
  });

export interface Sandbox {
  /** The same launch, able to write only in the sandbox's folder and the temporary one. */
  readonly confine: (launch: Launch) => Launch;
  /** Why it cannot be used. */
  readonly issues: ReadonlyArray<Issue>;
}

const unusable = (reason: string, fix: string): Issue =>
  issue('agent_unavailable', `validation_sandbox is on, but ${reason}`, fix);

/** Tries Codex's sandbox around a folder. Its failure to start would otherwise read as a failed check. */
export const sandboxAround = (owner: string, settings: SandboxSettings | null, top: string): Program<Sandbox> =>
  Effect.gen(function* () {
    if (!settings) return { confine: (launch: Launch) => launch, issues: [] };
    const { command, path, network } = settings;
    const profile = network ? ONLINE : OFFLINE;
    const confine = ({ argv, cwd, env }: Launch): Launch => ({
      argv: [path ?? command, 'sandbox', ...profile, '-C', top, '--', 'bash', '-c', ENTER, 'bash', cwd, ...argv],
      cwd: top,
      env,
    });
    if (!path) {
      const fix = 'Run `npm install -g @openai/codex`, or set command under [agents.codex] in .assay/config.toml.';
      return { confine, issues: [unusable(`Codex is not installed: ${command} was not found.`, fix)] };
    }
    const { exitCode, output } = yield* probe(owner, confine({ argv: ['echo', 'confined'], cwd: top, env: {} }));
    if (exitCode === 0 && /^confined$/m.test(output)) return { confine, issues: [] };
    const reason = `Codex's sandbox cannot run a command. ${oneLine(output.slice(-400), 400)}`.trimEnd();
    const fix = 'Make `codex sandbox -P :workspace -- true` succeed. On Linux it needs unprivileged user namespaces.';
    return { confine, issues: [unusable(reason, fix)] };
  });

/** What can be told, before there is a room, to keep validations from starting. */
export const sandboxIssues = (
  owner: string,
  spec: Parameters<typeof sandboxSettings>[0],
): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    return (yield* sandboxAround(owner, yield* sandboxSettings(spec), (yield* Project).checkout)).issues;
  });
