/** Directives that silence a linter or a type checker. Each match ends where a rule or a reason would begin. */
const SILENCERS = [
  /^(?:\/\/+|\/\*+)\s*@ts-(?:ignore|nocheck|expect-error)\b/,
  /^(?:\/\/|\/\*)\s*(?:(?:es|ox|style)lint-disable(?:-next-line|-line)?|tslint:disable(?:-next-line|-line)?)(?![\w-])/,
  /^(?:\/\/|\/\*)\s*(?:biome-ignore(?:-all|-start)?(?:\s+lint(?![\w/]))?|deno-lint-ignore(?:-file)?|\$FlowFixMe)/,
  /#\s*(?:(?:flake8|ruff)\s*:\s*)?noqa\b/i,
  /#\s*(?:(?:type|pyright|ty|pyrefly)\s*:\s*ignore\b|mypy\s*:\s*(?:ignore-errors(?:\s*=\s*True)?|disable-error-code))/,
  /#\s*pylint\s*:\s*(?:skip-file|disable(?:-next)?(?:\s*=\s*all\b)?)/,
  /(?:#|\/\/)\s*(?:#?nosec|NOSONAR)\b/,
  /^\/\/\s*(?:nolint(?::all)?|lint:(?:file-)?ignore|revive:disable(?:-next-line|-line)?|CHECKSTYLE[:.]OFF|NOPMD)\b/,
  /#\s*(?:shellcheck\s+disable(?:=all\b)?|rubocop\s*:\s*(?:disable|todo)(?:\s+all\b)?|yamllint\s+disable(?:-line|-file)?)/,
  /\/[/*]\s*(?:NOLINT(?:NEXTLINE|BEGIN)?|swiftlint:disable(?:\s+all)?|phpcs:(?:ignore|disable)|@phpstan-ignore[\w-]*)\b/,
];

/** These have no rules to name, so they are only shown. */
const OTHERS =
  /^(?:\/\/|\/\*)\s*(?:istanbul|c8|v8|node:coverage)\s+(?:ignore|disable)|#\s*pragma\s*:\s*no\s*(?:cover|branch)|LCOV_EXCL_|:nocov:|#\s*pyright\s*:\s*\w+\s*=\s*(?:false|none)/;

type Suppression = 'bare_suppression' | 'suppression';

/** Whether text holds a word that says something. */
export const givesReason = (text: string): boolean =>
  /[\p{L}\d]/u.test(text.replace(/\b(TODO|FIXME|XXX|noqa|type: ?ignore)\b|<explanation>/gi, ''));

export function suppressionIn(comment: string): Suppression | undefined {
  const rests = SILENCERS.flatMap((pattern) => {
    const match = pattern.exec(comment);
    return match ? [comment.slice(0, match.index) + comment.slice(match.index + match[0].length)] : [];
  });
  if (rests.length) return rests.some(givesReason) ? 'suppression' : 'bare_suppression';
  return OTHERS.test(comment) ? 'suppression' : undefined;
}

/** The same for a Rust attribute or a Java annotation. */
export function suppressionBy(attribute: string): Suppression | undefined {
  const text = attribute.replace(/\s+/g, '');
  if (!/^(#!?\[(cfg_attr\(.*,)?(allow|expect|coverage)\(|@(java\.lang\.)?Suppress(FB)?Warnings\b)/.test(text))
    return undefined;
  const isBlanket = /[(,](warnings|clippy::all)[,)]|"(all|PMD)"/.test(text);
  return isBlanket && !/(reason|justification)=/.test(text) ? 'bare_suppression' : 'suppression';
}
