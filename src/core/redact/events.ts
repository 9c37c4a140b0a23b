// Which strings of an event are free text, which are run, and which name things.
import type * as AST from 'effect/SchemaAST';
import type { AnyEvent, Catalogue } from '../ledger/format.ts';

/** A masked `command` would run something else, and a masked `name` would name something else. */
export type Use = 'text' | 'command' | 'name';

type Rewrite = (text: string, use: Use) => string;

const COMMAND = /(?:^|_)commands?$/;
const NAME = /(?:^|_)(?:id|branch)$/;
/** They point at what exists already: files, agents, guards, and names that were let through before. */
const REFERENCE = /^(?:agent|carry|covers|cwd|dependencies|directory|guard|handed|inputs|loose|met|failed|report)$/;

/** Only these bring in a command or a name. Later events repeat them. */
const INTRODUCES = /_(?:created|added|amended|updated)$/;

/** Hashes and literals have types of their own, and so are never taken for text. */
function mapStrings(ast: AST.AST, value: unknown, key: string, map: (text: string, key: string) => string): unknown {
  switch (ast._tag) {
    case 'StringKeyword':
      return typeof value === 'string' ? map(value, key) : value;
    case 'Union':
      return ast.types.reduce((sofar, type) => mapStrings(type, sofar, key, map), value);
    case 'TupleType': {
      const type = ast.rest[0]?.type;
      return type && Array.isArray(value) ? value.map((item) => mapStrings(type, item, key, map)) : value;
    }
    case 'TypeLiteral':
      if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
      return Object.fromEntries(
        Object.entries(value).map(([name, member]) => {
          const type = (ast.propertySignatures.find((each) => each.name === name) ?? ast.indexSignatures[0])?.type;
          return [name, type ? mapStrings(type, member, name, map) : member];
        }),
      );
    default:
      return value;
  }
}

function useOf(type: string, key: string): Use | null {
  if (REFERENCE.test(key)) return null;
  if (!INTRODUCES.test(type)) return NAME.test(key) ? null : 'text';
  if (NAME.test(key)) return 'name';
  return COMMAND.test(key) || (type === 'command_updated' && key === 'to') ? 'command' : 'text';
}

/** Gives each string that could hold a secret to `rewrite`. */
export function rewriteEvent<Event extends AnyEvent>(catalogue: Catalogue, event: Event, rewrite: Rewrite): Event {
  const schema = catalogue[event.type]?.data;
  if (!schema) return event;
  const data = mapStrings(schema.ast, event.data, '', (text, key) => {
    const use = useOf(event.type, key);
    return use ? rewrite(text, use) : text;
  });
  return { ...event, data };
}
