// Divides a change into the parts that each need a test: its functions, and its statements outside any.
import { type Alias, aliasesIn, wordsIn } from './aliases.ts';
import { isIncidental } from './effects.ts';
import {
  functionsIn,
  isConstructor,
  isEmpty,
  isMainBlock,
  isStub,
  keyOf,
  nameOf,
  ownerOf,
  titleOf,
} from './functions.ts';
import { isDynamic } from './languages.ts';
import { type Change, changeOf, mutantsIn } from './mutants.ts';
import { actionOf, groupNodes, isCallable, lastWord, type Node, sidesOf } from './node.ts';
import { isArid, isMinorFunction, isSkipped } from './skipped.ts';
import type { ChangedFunction } from './source-change.ts';

const namesIn = (node: Node): string[] => [...new Set(wordsIn(node).map(({ text }) => text))];

const isLogic = (node: Node): boolean => node.is('binary', 'update', 'if', 'ternary', 'switch', 'loop', 'each');

const mayBeType = (name: string, { language }: Node): boolean =>
  language !== 'Go' && /^_?[A-Z][A-Z\d]*[a-z]/.test(name);

/** The function or the main block that a token is in. */
const bodyAround = (token: Node): Node | undefined => ownerOf(token) ?? token.above(isMainBlock);

const isBeside = (token: Node): boolean =>
  !token.isNamed || !!token.above((it) => it.is('statement') && isIncidental(actionOf(it)));

function asFunction(owner: Node, tokens: Node[], change: Change, isNew: boolean): ChangedFunction[] {
  const isMain = !isCallable(owner) || nameOf(owner) === 'main';
  const isApart = (it: Node): boolean => isCallable(it) && nameOf(it) !== undefined;
  // What a program prints is its result, even where the program is old.
  const found = mutantsIn(owner, change, isNew || isMain, isApart);
  const body = owner.get('body', 'consequence');
  const inBody = tokens.filter((it) => body?.holds(it));
  if (!found.mutants.length && !isNew && !inBody.length) return [];
  const name = isCallable(owner) ? titleOf(owner) : 'the main block';
  const isStubbed = isNew && !isMain && isStub(owner) && !isSkipped(owner) && !owner.above(isSkipped);
  const isWide = !isNew && !found.mutants.length;
  const isIdle = (): boolean =>
    isConstructor(owner) ||
    /^(new|New\w*|default)$/.test(nameOf(owner) ?? '') ||
    isEmpty(owner) ||
    inBody.every((it) => isBeside(it) && !it.parent?.is('binary', 'return', 'jump'));
  // A decorator or the call that takes a callback belongs to it.
  const whole = owner.above((it) => !it.is('arguments'));
  const isHeld = whole?.type === 'decorated_definition' || whole?.is('call');
  const knownAs = isCallable(owner) ? name.split('.').reverse() : [];
  return [
    {
      kind: isMain ? 'main' : 'function',
      name,
      line: owner.line,
      isNew,
      knownAs,
      uses: [...namesIn(whole && isHeld ? whole : owner), ...knownAs.slice(1)],
      isWiring: isMain && !body?.all(isArid).some((it) => isLogic(it) && change.written.has(it)),
      isMinor: !isMain && !isStubbed && (isMinorFunction(owner) || (!found.mutants.length && isIdle())),
      isStub: isStubbed,
      ...found,
      ...(isWide && {
        isWide,
        mutants: mutantsIn(owner, changeOf(owner.all().filter((it) => !it.children.length)), true, isApart).mutants,
      }),
    },
  ];
}

const asAlias = ({ node, name, target, edit }: Alias): ChangedFunction => ({
  kind: 'alias',
  name,
  line: node.line,
  isNew: true,
  knownAs: [name],
  uses: [target],
  isWiring: true,
  isMinor: mayBeType(name, node),
  isStub: false,
  mutants:
    isSkipped(node) && !isArid(node)
      ? []
      : [{ ...edit, line: node.line, description: `what ${name} gives was changed` }],
  literalBranches: [],
});

const isStatement = (node: Node): boolean => node.is('declare') || node.parent?.is('block') === true;

/** A class with nothing in it stands for another, or for nothing. */
const isHollow = (node: Node): boolean =>
  node.is('class') && isDynamic(node.language) && isEmpty(node) && !/Error|Exception|Warning/.test(node.text);

/** Whether a token outside functions is part of a value or an action, and not only of a name or a heading. */
function isSubstance(token: Node, statement: Node): boolean {
  if (token.type === 'iota' || (!token.isNamed && !token.parent?.is('binary'))) return false;
  const action = actionOf(statement);
  if (!action.is('declare', 'assign'))
    return (
      action.is('call', 'new', 'update') ||
      isLogic(action) ||
      isHollow(action) ||
      action.type === 'macro_definition' ||
      (action.type === 'export_statement' && action.get('value')?.is('name') === false)
    );
  const [target, value] = sidesOf(action);
  return target?.text !== '_' && value?.holds(token) === true;
}

function asValue(statement: Node, change: Change, aliases: ReadonlySet<Node>): ChangedFunction {
  const action = actionOf(statement);
  const target = action.is('declare', 'assign', 'update') ? sidesOf(action)[0] : action.get('name');
  // A field is a part of its class, unless it stands for a method.
  const isMethod = sidesOf(action)[1]?.type === 'method_reference';
  const around = isMethod ? undefined : statement.above((it) => it.is('class'))?.get('name', 'type');
  const isApart = (it: Node): boolean =>
    isCallable(it) ? nameOf(it) !== undefined : aliases.has(it) || it.is('block');
  const found = mutantsIn(statement, change, false, isApart);
  const name = (target && lastWord(target.text)) || `line ${statement.line}`;
  const own = target ? namesIn(target).filter((it) => !/^(module|exports)$/.test(it)) : [];
  return {
    kind: 'value',
    name,
    line: statement.line,
    isNew: false,
    knownAs: [...own.reverse(), ...(around ? namesIn(around) : [])],
    uses: namesIn(statement).filter((it) => !own.includes(it)),
    isWiring: !statement.all(isApart).some(isLogic),
    isMinor: mayBeType(name, statement) || !!around,
    isStub: false,
    ...found,
  };
}

/** The parts of a file that hold new tokens, other than in code that nobody should test. */
export function changedFunctions(
  path: string,
  before: Node | undefined,
  after: Node,
  tokens: ReadonlyArray<Node>,
): ChangedFunction[] {
  const change = changeOf(tokens);
  const oldKeys = new Set(before ? functionsIn(before).map(keyOf) : []);
  const live = tokens.filter((it) => !isArid(it) && !it.above(isArid));
  const bodies = groupNodes(live, bodyAround);
  const owners = [...bodies.keys()].flatMap((it) => it ?? []);
  const functions = owners.flatMap((owner) =>
    asFunction(owner, bodies.get(owner) ?? [], change, isCallable(owner) ? !oldKeys.has(keyOf(owner)) : !before),
  );

  const aliases = aliasesIn(path, after, change.touches).filter(({ node }) => !node.above(isMainBlock));
  const isForTypes = (it: Node): boolean => it.is('catch', 'if') && isArid(it) && /^except|TYPE_CHECKING/.test(it.text);
  const written = aliases.filter(
    ({ node, isImport }) => !isImport && change.written.has(node) && !node.above(isForTypes),
  );
  const apart = new Set(aliases.map(({ node }) => node));
  // The statement that defines a changed function is tried with it.
  const defining = new Set(
    owners.map((owner) => (isStatement(owner) && !owner.is('lambda') ? owner : owner.above(isStatement))),
  );
  const statements = (bodies.get(undefined) ?? []).flatMap((token) => {
    const statement = token.above(isStatement);
    const isAliased = apart.has(token) || token.above((it) => apart.has(it));
    return statement && !isAliased && !defining.has(statement) && isSubstance(token, statement) ? statement : [];
  });
  const values = [...new Set(statements)].map((statement) => asValue(statement, change, apart));
  return [...functions, ...written.map(asAlias), ...values].sort((a, b) => a.line - b.line);
}
