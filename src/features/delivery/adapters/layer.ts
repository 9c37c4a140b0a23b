import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { Forge } from '../operations/services.ts';

/** Loaded on first use, since most commands ask no forge. */
const http = Effect.promise(() => import('./http.ts'));
const CLIENTS = {
  gitea: Effect.promise(() => import('./gitea.ts')),
  github: Effect.promise(() => import('./github.ts')),
};

export const forgeLayer: Layer.Layer<Forge> = Layer.succeed(Forge, {
  identify: (url) => Effect.flatMap(http, ({ identify }) => identify(url)),
  connect: (address) => Effect.flatMap(CLIENTS[address.kind], ({ connect }) => connect(address)),
});
