// Schema's parser spends more on being able to explain a failure than JSON.parse does on a line. Stored data is nearly
// always sound, so it is first put through plain functions that are derived from the same schema.
import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import type * as ParseResult from 'effect/ParseResult';
import * as Schema from 'effect/Schema';
import type * as AST from 'effect/SchemaAST';

const UNFIT = Symbol();

/** Gives what Schema would, or `UNFIT`. */
type Read = (input: unknown) => unknown;

const shortcuts = new WeakMap<AST.AST, Read>();

/** Gives a schema that ledgers are full of a quicker test, which must pass only values that it decodes as they are. */
export function withQuickTest<S extends Schema.Schema.AnyNoContext>(schema: S, test: (input: unknown) => boolean): S {
  shortcuts.set(schema.ast, (input) => (test(input) ? input : UNFIT));
  return schema;
}

type Fields = Record<PropertyKey, unknown>;

const isFields = (input: unknown): input is Fields =>
  typeof input === 'object' && input !== null && !Array.isArray(input);

function bySchema(ast: AST.AST): Read {
  const decode = Schema.decodeUnknownOption(Schema.make(ast));
  return (input) => Option.getOrElse(decode(input), () => UNFIT);
}

function structOf({ propertySignatures }: AST.TypeLiteral): Read {
  const fields = propertySignatures.map(({ name, type, isOptional }) => ({ name, isOptional, read: readerOf(type) }));
  const needed = fields.findLastIndex(({ isOptional }) => !isOptional) + 1;
  // Schema drops unknown fields, and puts the others in its own order. Mostly that changes nothing.
  const isDecoded = (input: Fields): boolean => {
    let at = 0;
    for (const name in input) {
      let field = fields[at++];
      while (field?.isOptional && field.name !== name) field = fields[at++];
      const value = input[name];
      if (field?.name !== name || field.read(value) !== value) return false;
    }
    return at >= needed;
  };
  const decode = (input: Fields): unknown => {
    const output: Fields = {};
    for (const { name, isOptional, read } of fields) {
      if (isOptional && !Object.hasOwn(input, name)) continue;
      const value = read(input[name]);
      if (value === UNFIT) return UNFIT;
      output[name] = value;
    }
    return output;
  };
  return (input) => {
    if (!isFields(input)) return UNFIT;
    return isDecoded(input) ? input : decode(input);
  };
}

function arrayOf(read: Read): Read {
  return (input) => {
    if (!Array.isArray(input)) return UNFIT;
    if (input.findIndex((item) => read(item) !== item) < 0) return input;
    const items = Array.from(input, read);
    return items.includes(UNFIT) ? UNFIT : items;
  };
}

function unionOf(members: ReadonlyArray<Read>): Read {
  return (input) => {
    for (const read of members) {
      const value = read(input);
      if (value !== UNFIT) return value;
    }
    return UNFIT;
  };
}

function refined(ast: AST.Refinement): Read {
  const read = readerOf(ast.from);
  return (input) => {
    const value = read(input);
    return value === UNFIT || Option.isSome(ast.filter(value, {}, ast)) ? UNFIT : value;
  };
}

const isConstant = ({ _tag }: AST.AST): boolean => _tag === 'Literal' || _tag === 'UndefinedKeyword';

function readerOf(ast: AST.AST): Read {
  const shortcut = shortcuts.get(ast);
  if (shortcut) return shortcut;
  switch (ast._tag) {
    case 'UnknownKeyword':
      return (input) => input;
    case 'StringKeyword':
      return (input) => (typeof input === 'string' ? input : UNFIT);
    case 'NumberKeyword':
      return (input) => (typeof input === 'number' ? input : UNFIT);
    case 'BooleanKeyword':
      return (input) => (typeof input === 'boolean' ? input : UNFIT);
    case 'Literal':
      return (input) => (input === ast.literal ? input : UNFIT);
    case 'Refinement':
      return refined(ast);
    case 'TypeLiteral':
      return ast.propertySignatures.length && !ast.indexSignatures.length ? structOf(ast) : bySchema(ast);
    case 'TupleType':
      return ast.rest.length === 1 && ast.rest[0] && !ast.elements.length
        ? arrayOf(readerOf(ast.rest[0].type))
        : bySchema(ast);
    case 'Union':
      // Where several members could fit, the choice is Schema's.
      return ast.types.filter((type) => !isConstant(type)).length > 1
        ? bySchema(ast)
        : unionOf(ast.types.map(readerOf));
    default:
      return bySchema(ast);
  }
}

/** The same as `Schema.decodeUnknownEither`, in a fraction of the time. It costs nothing until it is first used. */
export function quickDecoder<A, I>(
  schema: Schema.Schema<A, I>,
): (input: unknown) => Either.Either<A, ParseResult.ParseError> {
  let read: Read | undefined;
  return (input) => {
    read ??= readerOf(schema.ast);
    const value = read(input);
    return value === UNFIT ? Schema.decodeUnknownEither(schema)(input) : Either.right(value as A);
  };
}

/** For a JSON text. `null` if it is not JSON, or does not fit. */
export function quickParser<A, I>(schema: Schema.Schema<A, I>): (text: string) => A | null {
  const decode = quickDecoder(schema);
  return (text) => {
    try {
      return Either.getOrNull(decode(JSON.parse(text)));
    } catch {
      return null;
    }
  };
}
