import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import {
  advance,
  type CodexTurn,
  classifyFailure,
  decodeEvent,
  STARTING,
} from '../../../adapters/agents/codex-events.ts';
import { diagnosticsOf } from '../../../adapters/agents/json-lines.ts';
import { outputTail } from '../../../adapters/agents/process.ts';
import { onDisk } from '../../../adapters/filesystem/disk.ts';
import type { Environment } from '../../../adapters/process/environment.ts';
import { totalTokens } from '../../../core/work/records.ts';
import type { RunnerService, RunResult } from '../../../services/runner.ts';
import type { Reflection, ReflectorChoice, ReflectorService } from '../operations/services.ts';
import { scratchFolder } from './layers.ts';

const FEATURES_OFF = [
  'hooks',
  'plugins',
  'apps',
  'shell_tool',
  'multi_agent',
  'goals',
  'view_image',
  'image_generation',
  'sleep_tool',
  'memories',
  'tool_suggest',
  // Otherwise an offline Codex retries until its time is up.
  'unbounded_connection_retries',
];

const SETTINGS = [
  'approval_policy="never"',
  'web_search="disabled"',
  'project_doc_max_bytes=0',
  'skills.include_instructions=false',
  'agents.enabled=false',
  // The user's own choice of these goes with the rest of their configuration.
  'analytics.enabled=false',
  'check_for_update_on_startup=false',
];

/** What Codex needs to start, to find its own credential store, and to reach its provider. */
const INHERITED =
  /^(PATH|HOME|CODEX_HOME|USER|LOGNAME|TMPDIR|TZ|LANG|LC_ALL|LC_CTYPE|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|SSL_CERT_(FILE|DIR)|CODEX_CA_CERTIFICATE|(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy)$/;

/** Laid over `env`, it leaves only what is allowed. */
const reflectorEnvironment = (env: Environment, { env_vars }: ReflectorChoice): Record<string, string | null> => ({
  ...Object.fromEntries(
    Object.keys(env).flatMap((name) => (INHERITED.test(name) || env_vars.includes(name) ? [] : [[name, null]])),
  ),
  ASSAY_ROLE: 'reflector',
});

/** The user's arguments come first, so that a setting among them cannot undo one of these. */
const reflectorCommandLine = ({ command, args, model }: ReflectorChoice, schemaPath: string): string[] => [
  command,
  'exec',
  ...args,
  ...['--json', '--ephemeral', '--ignore-user-config', '--ignore-rules', '--skip-git-repo-check'],
  ...['--sandbox', 'read-only', '--output-schema', schemaPath, `--model=${model}`],
  ...FEATURES_OFF.flatMap((feature) => ['--disable', feature]),
  ...SETTINGS.flatMap((setting) => ['-c', setting]),
  '-',
];

/** With a provider or a key of the user's choosing, Codex's login says nothing. */
const restsOnLogin = (env: Environment, { args, env_vars }: ReflectorChoice): boolean =>
  !args.some((arg) => /model_provider|credentials_store|^--oss$/.test(arg)) &&
  !env_vars.some((name) => /^(CODEX|OPENAI)_API_KEY$/.test(name) && env[name]);

const PROBE_TIMEOUT_MS = 10_000;
const OWNER = 'the reflector';

function reflectionOf(state: CodexTurn, result: RunResult): Reflection {
  // Codex reports zeros for a provider that reported nothing.
  if (state.stage === 'completed')
    return { answer: state.answer, failure: null, tokens: totalTokens(state.usage) || null };
  if (state.stage === 'failed') {
    const { kind, message } = classifyFailure(state.message, 0);
    return { answer: null, failure: message, tokens: kind === 'login' ? 0 : null };
  }
  if (state.stage === 'starting' && (result.ending === 'not_found' || result.exitCode)) {
    return { answer: null, failure: `Codex did not start.${outputTail(diagnosticsOf(result))}`, tokens: 0 };
  }
  const failure = result.ending === 'timed_out' ? 'Codex ran out of time.' : 'Codex ended without finishing its turn.';
  return { answer: null, failure, tokens: null };
}

/** Codex with nothing to act with. It finds its own login: Assay never opens the store. */
export const codexReflector = (env: Environment, runner: RunnerService): ReflectorService => ({
  obstacle: (choice) =>
    Effect.gen(function* () {
      const cwd = yield* scratchFolder;
      if (!(yield* runner.which(choice.command, cwd)))
        return `Codex is not installed: ${choice.command} was not found.`;
      if (!restsOnLogin(env, choice)) return null;
      const { exitCode, output } = yield* runner.run({
        argv: [choice.command, 'login', 'status'],
        cwd,
        env: reflectorEnvironment(env, choice),
        owner: OWNER,
        timeoutMs: PROBE_TIMEOUT_MS,
      });
      if (exitCode === 0) return null;
      return /^Not logged in/m.test(output) ? 'Codex is not logged in.' : `Codex finds no login.${outputTail(output)}`;
    }).pipe(Effect.scoped),

  reflect: (request) =>
    Effect.gen(function* () {
      const scratch = yield* scratchFolder;
      const [cwd, schemaPath] = [join(scratch, 'empty'), join(scratch, 'answer.schema.json')];
      yield* onDisk('write in', scratch, () => {
        mkdirSync(cwd);
        writeFileSync(schemaPath, JSON.stringify(request.answerSchema));
      });
      let state = STARTING;
      const result = yield* runner.run({
        argv: reflectorCommandLine(request, schemaPath),
        cwd,
        env: reflectorEnvironment(env, request),
        stdin: request.prompt,
        owner: OWNER,
        timeoutMs: request.timeoutMs,
        onLine: (line) =>
          Effect.sync(() => {
            const event = decodeEvent(line);
            if (event) state = advance(state, event);
          }),
      });
      return reflectionOf(state, result);
    }).pipe(Effect.scoped),
});
