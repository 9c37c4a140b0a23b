import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import type { AssayError } from '../../core/errors.ts';
import type { Features } from '../../engine/feature.ts';
import type { Services } from '../../engine/program.ts';
import type { Files } from '../../services/files.ts';
import { type Catalogue, commandNamed, ROOT_FLAGS, wordsAfter } from './catalogue.ts';
import type { Command, Frame, Reply } from './command.ts';
import { helpFor } from './help.ts';
import { hasFlag, parse, wordsIn } from './parse.ts';
import { missingCommand, type Route, unknownCommand } from './route.ts';
import { Terminal } from './terminal.ts';

export interface Program<R> extends Catalogue<Command<NoInfer<R> | Frame>> {
  readonly version: string;
  /** The services, for `--project-root` made absolute, or `null` without it. Built only for a command that runs. */
  readonly layer: (projectRoot: string | null) => Layer.Layer<R, AssayError, Terminal>;
  /** The same for a folder that is no repository, where a command may run `anywhere`. */
  readonly unlocated?: (projectRoot: string | null) => Layer.Layer<R, AssayError, Terminal>;
  /** The disk alone, for what a command can do `outside` a project. */
  readonly files?: Layer.Layer<Files | Features>;
}

/** Answers one command line: with help, the version, a usage error, or the command's own reply. */
export const dispatch = <R>(program: Program<R>, route: Route): Effect.Effect<Reply, AssayError, Terminal> =>
  Effect.gen(function* () {
    const { name, next, rest } = route;
    const found = commandNamed(program, name);
    const expectsVerb = !found || (!Object.keys(found.args).length && wordsAfter(program, name).length > 0);
    if (expectsVerb && next !== undefined) return yield* unknownCommand(program, name, next, wordsIn(rest).slice(1));

    const help = (): Reply => {
      const text = helpFor(program, name);
      return { data: { help: text }, text };
    };
    if (route.afterHelp || hasFlag(found?.flags ?? {}, rest, '--help', '-h')) return help();
    if (!found) {
      if (hasFlag({}, rest, '--version')) return { data: { version: program.version }, text: program.version };
      if (name || wordsIn(rest).length > 0) return yield* missingCommand(program, name);
      yield* parse({ name, args: {}, flags: ROOT_FLAGS }, rest);
      return help();
    }

    const { projectRoot, json: _json, help: _help, ...input } = yield* parse(found, rest);
    if (found.standalone) return yield* Effect.scoped(found.run(input, projectRoot));
    const { cwd } = yield* Terminal;
    const root = projectRoot === undefined ? null : resolve(cwd, projectRoot);
    const { unlocated } = program;
    const first = found.anywhere === 'unlocated' && unlocated ? unlocated : program.layer;
    const layer = Layer.catchAll(first(root), (error) =>
      found.anywhere && unlocated && error.code !== 'not_found' ? unlocated(root) : Layer.fail(error),
    ) as Layer.Layer<R, AssayError, Terminal>;
    const outside = (error: AssayError): Effect.Effect<Reply, AssayError, Terminal> =>
      found.outside && program.files
        ? Effect.filterOrFail(
            Effect.provide(found.outside(input), program.files),
            (reply) => reply !== null,
            () => error,
          )
        : Effect.fail(error);
    const answer = Effect.matchEffect(Layer.build(layer), {
      onFailure: outside,
      onSuccess: (services) => Effect.provide(Effect.scoped(found.run(input)), services),
    });
    // The compiler cannot see that the scope and the layer leave only the terminal of a generic `R | Frame`.
    return yield* Effect.scoped(answer) as Effect.Effect<Reply, AssayError, Terminal>;
  });

/** What a feature adds to the command line. */
export type CommandSet = Pick<Program<Services>, 'commands' | 'groups'>;
