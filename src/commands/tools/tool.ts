import * as Either from 'effect/Either';
import * as JSONSchema from 'effect/JSONSchema';
import * as ParseResult from 'effect/ParseResult';
import * as Schema from 'effect/Schema';
import { type AssayError, errorOf } from '../../core/errors.ts';
import { issue } from '../../core/issue.ts';
import { TOKEN_PATTERN } from '../../core/places.ts';
import { oneLine } from '../../core/text.ts';
import type { Program } from '../../engine/program.ts';
import type { Group } from './groups.ts';

interface Description {
  readonly name: `assay_${string}`;
  readonly title: string;
  /** For the model: what it answers, and when to call it. */
  readonly description: string;
  readonly group: Group;
  /** What makes a client ask before a call: it `deletes` data, or `runs` programs that may do anything. */
  readonly risk?: 'deletes' | 'runs';
}

/** A call whose arguments are sound. */
export interface Call {
  readonly token: string | undefined;
  readonly program: Program<object>;
}

export interface Tool extends Description {
  readonly inputSchema: () => object;
  readonly call: (args: Readonly<Record<string, unknown>>) => Either.Either<Call, AssayError>;
}

type Fields = Readonly<Record<string, Schema.Schema.AnyNoContext | Schema.optional<Schema.Schema.AnyNoContext>>>;

const ProjectToken = Schema.String.pipe(Schema.pattern(TOKEN_PATTERN)).annotations({
  title: 'token',
  description: "The token that Assay's hook gave this session, if it gave one. It chooses the project.",
  message: () => 'Expected the 32 hexadecimal digits of a token, and never a path',
});

/** Models often fill in an argument that they mean to leave out. */
const given = (args: Readonly<Record<string, unknown>>): object =>
  Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null && value !== ''));

function badArguments(name: string, known: ReadonlyArray<string>, error: ParseResult.ParseError): AssayError {
  const problems = ParseResult.ArrayFormatter.formatErrorSync(error)
    // That an optional argument could also have been left out is no help.
    .filter(({ message }) => !message.startsWith('Expected undefined'))
    .map(({ _tag, path, message }) => `${path.join('.')}: ${_tag === 'Unexpected' ? 'no such argument' : message}.`);
  const hint = `${name} takes ${known.join(', ')}.`;
  return errorOf(problems.map((problem) => issue('invalid_input', oneLine(problem), hint)));
}

/** Declares a tool. Every tool also takes `project_token`, and none takes an argument that it does not name. */
export function tool<Input extends Fields>({
  input,
  run,
  ...description
}: Description & {
  readonly input: Input;
  readonly run: (input: Schema.Struct.Type<Input>) => Program<object>;
}): Tool {
  const fields = { ...input, project_token: Schema.optional(ProjectToken) };
  // The compiler cannot work out a struct of generic fields.
  const schema = Schema.Struct(fields) as unknown as Schema.Schema<
    Schema.Struct.Type<Input> & { readonly project_token?: string }
  >;
  const decode = Schema.decodeUnknownEither(schema, { errors: 'all', onExcessProperty: 'error' });
  return {
    ...description,
    inputSchema: () => JSONSchema.fromAST(schema.ast, { definitions: {}, topLevelReferenceStrategy: 'skip' }),
    call: (args) =>
      Either.mapBoth(decode(given(args)), {
        onLeft: (error) => badArguments(description.name, Object.keys(fields), error),
        onRight: (decoded) => ({ token: decoded.project_token, program: run(decoded) }),
      }),
  };
}
