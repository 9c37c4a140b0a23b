import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { filesLayer } from '../adapters/filesystem/files.ts';
import { Terminal } from '../commands/frame/terminal.ts';
import type { AssayError } from '../core/errors.ts';
import type { Features } from '../engine/feature.ts';
import type { Services } from '../engine/program.ts';
import { featuresLayer, liveLayer, unlocatedLayer } from '../library/live.ts';
import type { Files } from '../services/files.ts';

/** The live services, for `--project-root` or else for where the terminal stands. */
export const terminalLayer = (root: string | null): Layer.Layer<Services, AssayError, Terminal> =>
  Layer.unwrapEffect(Effect.map(Terminal, ({ cwd, env }) => liveLayer({ root: root ?? undefined, cwd, env })));

export const unlocatedTerminalLayer = (root: string | null): Layer.Layer<Services, AssayError, Terminal> =>
  Layer.unwrapEffect(Effect.map(Terminal, ({ cwd, env }) => unlocatedLayer({ root: root ?? undefined, cwd, env })));

/** For a command that reads a ledger by its path, where there may be no repository. */
export const outsideLayer: Layer.Layer<Files | Features> = Layer.merge(filesLayer, featuresLayer);
