import type { Environment } from '../../../adapters/process/environment.ts';
import type { ReflectorChoice } from '../operations/reflector/service.ts';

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
export const reflectorEnvironment = (
  env: Environment,
  { env_vars }: ReflectorChoice,
): Record<string, string | null> => ({
  ...Object.fromEntries(
    Object.keys(env).flatMap((name) => (INHERITED.test(name) || env_vars.includes(name) ? [] : [[name, null]])),
  ),
  ASSAY_ROLE: 'reflector',
});

/** The user's arguments come first, so that a setting among them cannot undo one of these. */
export const reflectorCommandLine = ({ command, args, model }: ReflectorChoice, schemaPath: string): string[] => [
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
export const restsOnLogin = (env: Environment, { args, env_vars }: ReflectorChoice): boolean =>
  !args.some((arg) => /model_provider|credentials_store|^--oss$/.test(arg)) &&
  !env_vars.some((name) => /^(CODEX|OPENAI)_API_KEY$/.test(name) && env[name]);
