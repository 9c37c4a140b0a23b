import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Call } from '../commands/tools/tool.ts';
import { type AssayError, errorOf, failure } from '../core/errors.ts';
import { joinPath } from '../core/tree.ts';
import { requireHome } from '../engine/home.ts';
import { readText } from '../engine/inputs/read.ts';
import type { Services } from '../engine/program.ts';
import { TOKENS } from '../features/sessions/model/hook/places.ts';
import { DAY_MS } from '../features/sessions/model/trace/turns.ts';
import type { Files } from '../services/files.ts';

/** Built anew for each call, so a server that runs for days holds nothing open and sees every change. */
export interface Layers {
  /** The disk and the user's `Home`, wherever the server was started. */
  readonly home: Layer.Layer<Files, AssayError>;
  /** The project at a token's root or, for `null`, the one in which the server was started. */
  readonly project: (root: string | null) => Layer.Layer<Services, AssayError>;
}

const TOKEN_DAYS = 30;

const decodeGrant = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ root: Schema.String.pipe(Schema.startsWith('/')), at: Schema.Date })),
);

const NEW_TOKEN = "Use the latest token in this session's context. A new session is given a new one.";

const NO_PROJECT =
  "Pass the project_token from this session's context. Without one, the operator starts `assay mcp` in the project, or with --project-root.";

const rootGrantedBy = (token: string): Effect.Effect<string, AssayError, Files> =>
  Effect.gen(function* () {
    const { folder } = yield* requireHome;
    const grant = Option.getOrNull(decodeGrant(yield* readText(joinPath(folder, TOKENS, `${token}.json`))));
    if (!grant) return yield* failure('not_found', 'That project_token is not known.', NEW_TOKEN);
    if ((yield* Clock.currentTimeMillis) - grant.at.getTime() > TOKEN_DAYS * DAY_MS) {
      return yield* failure('invalid_input', `That project_token is more than ${TOKEN_DAYS} days old.`, NEW_TOKEN);
    }
    return grant.root;
  });

/** Runs a call in the project that its token grants, or else in the server's own. A bad token never falls back. */
export const inProject = (layers: Layers, { token, program }: Call): Effect.Effect<object, AssayError> =>
  Effect.gen(function* () {
    const root = token === undefined ? null : yield* Effect.provide(rootGrantedBy(token), layers.home);
    const withHint = (error: AssayError): AssayError =>
      root === null && error._tag === 'BadInput'
        ? errorOf(error.issues.map((each) => ({ ...each, hint: NO_PROJECT })))
        : error;
    return yield* Effect.provide(program, Layer.mapError(layers.project(root), withHint));
  });
