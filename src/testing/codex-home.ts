import { mkdir, writeFile } from 'node:fs/promises';
import * as path from 'node:path';
import { stringify } from 'smol-toml';

const KEY_VARIABLE = 'SCRIPTED_MODEL_KEY';

/** A `config.toml` that points Codex at a scripted model and switches off everything else that it would contact. */
export const codexConfig = (modelUrl: string): string =>
  stringify({
    model_provider: 'scripted',
    check_for_update_on_startup: false,
    web_search: 'disabled',
    model_providers: {
      scripted: {
        name: 'Scripted model',
        base_url: modelUrl,
        env_key: KEY_VARIABLE,
        wire_api: 'responses',
        supports_websockets: false,
        // A retry would take the script's next step.
        request_max_retries: 0,
        stream_max_retries: 0,
      },
    },
    analytics: { enabled: false },
    feedback: { enabled: false },
    otel: { exporter: 'none', metrics_exporter: 'none', trace_exporter: 'none' },
    features: {
      api_key_model_discovery: false,
      apps: false,
      daemon_auto_start: false,
      daemon_updates: false,
      plugins: false,
      remote_plugin: false,
    },
  });

export interface CodexHomeOptions {
  /** A scratch folder to serve as `HOME`. It is made if need be. */
  readonly home: string;
  readonly modelUrl: string;
  /** The folders of `PATH`, ahead of Node's own and the system's. One of them should hold `codex`. */
  readonly programFolders: ReadonlyArray<string>;
}

/** Writes a scratch Codex home, and gives a whole environment in which no real login, key or setting is in reach. */
export async function createCodexHome(options: CodexHomeOptions): Promise<Record<string, string>> {
  const codexHome = path.join(options.home, '.codex');
  await mkdir(codexHome, { recursive: true });
  await writeFile(path.join(codexHome, 'config.toml'), codexConfig(options.modelUrl));
  return {
    PATH: [...options.programFolders, path.dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    HOME: options.home,
    CODEX_HOME: codexHome,
    [KEY_VARIABLE]: 'not-a-key',
  };
}
