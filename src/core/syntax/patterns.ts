import { assertionNames, overridesAssertions } from './assertion-overrides.ts';
import { isDocstring } from './functions.ts';
import { isInlineTest } from './inline-tests.ts';
import { isScript } from './languages.ts';
import { argumentsOf, calleeOf, compact, isCallable, type Node, statementsOf } from './node.ts';
import { linesOf } from './plain-text.ts';
import type { SourcePattern } from './source-change.ts';
import { givesReason, suppressionBy, suppressionIn } from './suppressions.ts';
import { detectsTests } from './test-detection.ts';

interface Found {
  readonly kind: SourcePattern['kind'];
  readonly line: number;
  /** The words that make the pattern, which stay the same when the rest of the line is edited. */
  readonly match: string;
}

const commentsOn = (root: Node): Map<number, string> =>
  new Map(root.all().flatMap((it) => (it.is('comment') ? [[it.source.lineAt(it.end - 1), it.text] as const] : [])));

function suppressionOf(node: Node, comments: ReadonlyMap<number, string>): Found['kind'] | undefined {
  if (node.is('comment')) return suppressionIn(node.text);
  const kind = /^((inner_)?attribute_item|annotation)$/.test(node.type) ? suppressionBy(node.text) : undefined;
  return kind && givesReason(comments.get(node.line) ?? '') ? 'suppression' : kind;
}

function isIdle(statement: Node): boolean {
  return isDocstring(statement) || /^(pass|\.\.\.|undefined|void (0|\w+);?|return;?)$/.test(statement.text);
}

/** The part of the text in which a catch-all that does nothing could give its reason. */
function emptyCatchOf(node: Node): Node | undefined {
  if (node.is('catch')) {
    const caught =
      node.language === 'Python' ? node.get('value') : node.parts.find((it) => it.type === 'catch_formal_parameter');
    const isAll = !caught || /(^|[^\w])(BaseException|Exception|Throwable)\b/.test(caught.text);
    const statements = statementsOf(node.parts.at(-1));
    return isAll && statements.every((it) => isIdle(it) && !it.is('return')) ? node : undefined;
  }
  const [callee, [first]] = [calleeOf(node), node.is('call') ? argumentsOf(node) : []];
  if (isScript(node.language) && callee.endsWith('.catch') && first && isCallable(first)) {
    return statementsOf(first.get('body')).every(isIdle) ? first : undefined;
  }
  if (/^(contextlib\.)?suppress$/.test(callee))
    return argumentsOf(node).some((it) => /^(Base)?Exception$/.test(it.text)) ? node : undefined;
  if (callee !== 'recover' || node.language !== 'Go') return undefined;
  const statement = node.above((it) => it.parent?.is('block') === true);
  const isDiscarded =
    /^(_=)?recover\(\)$/.test(statement ? compact(statement) : '') ||
    (statement?.is('if') && !statementsOf(statement.get('consequence')).length);
  return isDiscarded ? node.above(isCallable) : undefined;
}

function swallowingOf(node: Node, comments: ReadonlyMap<number, string>): Found['kind'] | undefined {
  const place = emptyCatchOf(node);
  if (!place) return undefined;
  const [first, last] = [place.line - (node.is('catch') ? 0 : 1), place.source.lineAt(place.end - 1)];
  const said = Array.from({ length: last - first + 1 }, (_, at) => comments.get(first + at) ?? '');
  return said.some(givesReason) || place.all().some(isDocstring) ? 'suppression' : 'empty_catch';
}

function foundInTree(root: Node): Found[] {
  const [nodes, comments] = [root.all(isInlineTest).filter((it) => it.isNamed), commentsOn(root)];
  const names = assertionNames(nodes, root.language);
  const canPatch = isScript(root.language) || root.language === 'Python';
  const found = nodes.flatMap((node) => {
    const kind =
      suppressionOf(node, comments) ??
      swallowingOf(node, comments) ??
      (canPatch && overridesAssertions(node, names) ? 'assertion_override' : undefined) ??
      (detectsTests(node) ? 'test_detection' : undefined);
    // A chain of calls starts lines before its `.catch`.
    const place = kind && node.is('call') ? (node.get('arguments') ?? node) : node;
    return kind ? [{ kind, line: place.line, match: compact(place) }] : [];
  });
  return found.filter((it, at) => it.line !== found[at - 1]?.line || it.kind !== found[at - 1]?.kind);
}

function foundInText(path: string, text: string): Found[] {
  return (linesOf(path, text) ?? []).flatMap((line, at) => {
    const comment =
      /(?:^|\s)((?:#|\/[/*]).*)/.exec(line.text.slice(0, 1000).replace(/"[^"]*"|'[^']*'/g, '""'))?.[1] ?? '';
    const kind = suppressionIn(comment);
    return kind ? [{ kind, line: at + 1, match: comment }] : [];
  });
}

/** One version of a file, with its tree if it has one. */
export interface Version {
  readonly text: string;
  readonly tree: Node | undefined;
}

/** The patterns that `after` has and `before` had not, wherever they now stand. */
export function addedPatterns(path: string, before: Version, after: Version): SourcePattern[] {
  const read = ({ text, tree }: Version) => {
    const lines = text.split('\n').map((line) => line.trim());
    return (tree ? foundInTree(tree) : foundInText(path, text)).map(({ kind, line, match }) => ({
      pattern: { kind, line, text: lines[line - 1] ?? '' },
      // From the surest sign that two are the same to the weakest.
      keys: [lines.slice(Math.max(0, line - 2), line + 1).join('\n'), lines[line - 1], match].map(
        (key) => `${kind} ${key}`,
      ),
    }));
  };
  let added = read(after);
  const old = added.length ? read(before) : [];
  for (const level of [0, 1, 2]) {
    added = added.filter(({ keys }) => {
      const at = old.findIndex((it) => it.keys[level] === keys[level]);
      if (at >= 0) old.splice(at, 1);
      return at < 0;
    });
  }
  return added.map(({ pattern }) => pattern);
}
