import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { parse, stringify } from 'smol-toml';
import { onTestFinished } from 'vitest';
import { unlocatedLayer } from '../../../../src/library/live.ts';
import { codexConfig, createCodexHome, startScriptedModel } from '../../../../src/testing/scripted-model.ts';
import { scratchFolder } from '../knowledge/scratch.ts';

const PROGRAMS = join(import.meta.dirname, '../../../../node_modules/.bin');

const overrides = (table, prefix = '') =>
  Object.entries(table).flatMap(([key, value]) =>
    typeof value === 'object'
      ? overrides(value, `${prefix}${key}.`)
      : ['-c', `${prefix}${key}=${JSON.stringify(value)}`],
  );

/** The live engine in a scratch home, with the project's own Codex and a scripted model as its reflector. */
export async function openLab(script, { env: more = {} } = {}) {
  const top = scratchFolder();
  const model = await startScriptedModel(script(top));
  onTestFinished(model.close);
  const home = await createCodexHome({ home: join(top, 'home'), modelUrl: model.url, programFolders: [PROGRAMS] });
  const env = { ...home, ASSAY_HOME: join(top, 'assay'), ...more };
  const [codex, cwd, args] = [join(PROGRAMS, 'codex'), join(top, 'app'), overrides(parse(codexConfig(model.url)))];

  function write(path, text) {
    fs.mkdirSync(dirname(join(top, path)), { recursive: true });
    fs.writeFileSync(join(top, path), text, { mode: 0o700 });
  }
  /** Writes the user's settings, and gives their text. */
  function configure(settings) {
    const text = stringify({ memory: { command: codex, args, env_vars: ['SCRIPTED_MODEL_KEY'], ...settings } });
    write('assay/config.toml', text);
    return text;
  }
  fs.mkdirSync(cwd);
  configure({});
  const run = (program) => Effect.runPromise(Effect.provide(program, unlocatedLayer({ cwd, env })));
  return { top, cwd, env, model, codex, args, write, configure, run };
}
