import { mkdir } from 'node:fs/promises';
import * as path from 'node:path';

export interface ClaudeHomeOptions {
  /** A scratch folder to serve as `HOME`. It is made if need be. */
  readonly home: string;
  readonly modelUrl: string;
  /** The folders of `PATH`, ahead of Node's own and the system's. One of them should hold `claude`. */
  readonly programFolders: ReadonlyArray<string>;
}

/** Makes a scratch Claude Code home, and gives a whole environment in which no real login or key is in reach. */
export async function createClaudeHome(options: ClaudeHomeOptions): Promise<Record<string, string>> {
  const config = path.join(options.home, '.claude');
  const temporary = path.join(options.home, 'tmp');
  for (const folder of [config, temporary]) await mkdir(folder, { recursive: true });
  return {
    PATH: [...options.programFolders, path.dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    HOME: options.home,
    // Claude Code's sessions find each other through sockets here.
    TMPDIR: temporary,
    CLAUDE_CONFIG_DIR: config,
    ANTHROPIC_BASE_URL: options.modelUrl,
    ANTHROPIC_API_KEY: 'not-a-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // A retry would take the script's next step.
    CLAUDE_CODE_MAX_RETRIES: '0',
  };
}
