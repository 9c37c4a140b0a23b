import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { build } from 'esbuild';
import { nativeHashing } from '../../scripts/native-hashing.mjs';
import { PACKAGE } from '../world.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'assay-simulate-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
let bundles = 0;

/** The source with a fault in it. The files on disk stay as they are. */
export function withFault({ file, sound, broken }) {
  const parts = readFileSync(join(PACKAGE, file), 'utf8').split(sound);
  if (parts.length !== 2) throw new Error(`${file} should hold this exactly once: ${sound}`);
  return parts.join(broken);
}

const planting = (fault) => ({
  name: 'planted fault',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, ({ path }) =>
      relative(PACKAGE, path) === fault?.file ? { contents: withFault(fault), loader: 'ts' } : undefined,
    ),
});

/** Gives the path of a module that exports the simulation, over the engine as it is or with one fault planted. */
export async function bundleSimulation(fault) {
  const outfile = join(scratch, `${bundles++}.cjs`);
  await build({
    entryPoints: [join(PACKAGE, 'src/testing/simulation/simulate.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    loader: { '.md': 'text' },
    define: { 'import.meta.url': JSON.stringify(import.meta.url) },
    plugins: [planting(fault), nativeHashing],
  });
  return outfile;
}

export const loadSimulation = async (fault) => createRequire(import.meta.url)(await bundleSimulation(fault));

/**
 * The first simulation that breaches a promise with the fault planted and none without it, or `null`. It tries the
 * fault's recorded seed, and then searches for `searchMs`, since a change to the engine gives each seed another story.
 */
export async function catchFault(fault, sound, searchMs = 0) {
  const broken = await loadSimulation(fault);
  const options = { of: fault.of, shrink: false };
  const endMs = Date.now() + searchMs;
  for (let tries = 0; !tries || Date.now() < endMs; tries++) {
    const found = await broken.simulate(tries || fault.seed, options);
    if (found.breaches.length && !(await sound.simulate(found.seed, options)).breaches.length) return found;
  }
  return null;
}
