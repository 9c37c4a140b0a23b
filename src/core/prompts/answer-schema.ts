import * as JSONSchema from 'effect/JSONSchema';
import * as Predicate from 'effect/Predicate';
import * as Record from 'effect/Record';
import * as Schema from 'effect/Schema';

function strictly(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(strictly);
  if (!Predicate.isRecord(node)) return node;
  const inner = Record.map(node, strictly);
  return node.type === 'object' && Predicate.isRecord(node.properties)
    ? { ...inner, required: Object.keys(node.properties), additionalProperties: false }
    : inner;
}

/** The shape alone, with every property required: a provider refuses more. Decoding applies the limits. */
export function answerSchemaOf<A, I>(answer: Schema.Schema<A, I>): object {
  const { $schema: _, ...shape } = JSONSchema.make(Schema.encodedSchema(answer));
  return strictly(shape) as object;
}
