import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { Home } from '../../services/home.ts';
import { Project } from '../../services/project.ts';
import { Sandbox } from '../../services/sandbox.ts';

/** Bubblewrap on Linux, and sandbox-exec on macOS. Loaded at first use, since most commands run nothing. */
export const sandboxLayer: Layer.Layer<Sandbox, never, Home | Project> = Layer.effect(
  Sandbox,
  Effect.gen(function* () {
    const [home, project] = [yield* Home, yield* Project];
    const loading = () => import('./service.ts').then(({ liveSandbox }) => liveSandbox(home, project));
    let loaded: ReturnType<typeof loading> | undefined;
    const service = Effect.promise(() => (loaded ??= loading()));
    return {
      probe: Effect.flatMap(service, ({ probe }) => probe),
      open: (request) => Effect.flatMap(service, ({ open }) => open(request)),
    };
  }),
);
