import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as JSONSchema from 'effect/JSONSchema';
import * as ParseResult from 'effect/ParseResult';
import * as Schema from 'effect/Schema';
import { type AssayError, errorOf } from '../core/errors.ts';
import { issue } from '../core/issue.ts';
import { TOKEN_PATTERN } from '../core/places.ts';
import { oneLine } from '../core/text.ts';
import type { Program } from '../engine/program.ts';

/** Each is allowed on its own, and none includes another. Reading is always allowed. */
export const OPT_IN_GROUPS = ['write', 'review', 'admin'] as const;

export type OptInGroup = (typeof OPT_IN_GROUPS)[number];

type ToolGroup = 'read' | OptInGroup;

const MOST = { nameChars: 200, textChars: 4000, items: 50 } as const;

const within = (chars: number, description: string): Schema.Schema<string> =>
  Schema.String.pipe(
    Schema.filter((text) => text.length <= chars || `Expected ${chars} characters at most`, {
      description,
      jsonSchema: { maxLength: chars },
    }),
  );

/** An ID or a label. The engine refuses one that could be taken for a path. */
export const name = (description: string): Schema.Schema<string> => within(MOST.nameChars, description);

export const text = (description: string): Schema.Schema<string> => within(MOST.textChars, description);

export const texts = (description: string): Schema.Schema<ReadonlyArray<string>> =>
  Schema.Array(text('One item.')).pipe(
    Schema.filter(({ length }) => length <= MOST.items || `Expected ${MOST.items} items at most`, {
      description,
      jsonSchema: { maxItems: MOST.items },
    }),
  );

export const count = (least: number, description: string): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter(
      (value) => (Number.isInteger(value) && value >= least) || `Expected a whole number, ${least} or more`,
      {
        description,
        jsonSchema: { type: 'integer', minimum: least, description },
      },
    ),
  );

export const toggle = (description: string): Schema.Schema<boolean> => Schema.Boolean.annotations({ description });

export const WORK_ID = Schema.optional(name('By default, the work whose branch is checked out, or the only open one.'));

export const CAMPAIGN = Schema.optional(name("The campaign's name. Needed only if several are open."));

interface Description {
  readonly name: `assay_${string}`;
  readonly title: string;
  /** For the model: what it answers, and when to call it. */
  readonly description: string;
  readonly group: ToolGroup;
  /** What makes a client ask before a call: it `deletes` data, or `runs` programs that may do anything. */
  readonly risk?: 'deletes' | 'runs';
}

/** A call whose arguments are sound. */
export interface DecodedCall {
  readonly token: string | undefined;
  readonly program: Program<object>;
}

export interface Tool extends Description {
  readonly inputSchema: () => object;
  readonly call: (args: Readonly<Record<string, unknown>>) => Either.Either<DecodedCall, AssayError>;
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
  const inSpan = Effect.withSpan(description.name, { captureStackTrace: false });
  return {
    ...description,
    inputSchema: () => JSONSchema.fromAST(schema.ast, { definitions: {}, topLevelReferenceStrategy: 'skip' }),
    call: (args) =>
      Either.mapBoth(decode(given(args)), {
        onLeft: (error) => badArguments(description.name, Object.keys(fields), error),
        onRight: (decoded) => ({ token: decoded.project_token, program: inSpan(run(decoded)) }),
      }),
  };
}
