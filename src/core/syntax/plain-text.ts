// What can be told of a file without a grammar.

const SLASHES = { line: /^\/\//, hasBlocks: true };
const HASH = { line: /^#(?!!)/, hasBlocks: false };

const COMMENTS: ReadonlyArray<readonly [RegExp, { readonly line: RegExp; readonly hasBlocks: boolean }]> = [
  [/\.(c|h|cc|cpp|cxx|hpp|cs|kts?|swift|scala|dart|php|m|mm|groovy|gradle|proto|zig|scss|less|jsonc|json5)$/, SLASHES],
  [/\.([cm]?[jt]sx?|go|rs|java)$|(^|\/)go\.mod$/, { line: /^\/\/(?!go:| ?\+build)/, hasBlocks: true }],
  [/\.(sh|bash|zsh|fish|rb|rake|pl|pm|py|r|R|exs?|jl|ya?ml|toml|tf|nix|cmake|mk|ps1|conf|properties)$/, HASH],
  [/(^|\/)(Makefile|Gemfile|Rakefile|Dockerfile|CMakeLists\.txt|requirements[\w-]*\.txt|\.\w+ignore)$/, HASH],
  [/\.(ini|cfg)$/, { line: /^[#;]/, hasBlocks: false }],
  [/\.css$/, { line: /^(?!)/, hasBlocks: true }],
  [/\.sql$/, { line: /^--/, hasBlocks: true }],
  [/\.(lua|hs|elm)$/, { line: /^--(?!\[\[)/, hasBlocks: false }],
];

const DIRECTIVE = /^#\s*(frozen_string_literal:|(en)?coding[:=]|syntax=|escape=)/;

interface Line {
  readonly text: string;
  readonly isCode: boolean;
}

/** The lines of a file, or nothing if it is not known how its language writes comments. */
export function linesOf(path: string, text: string): Line[] | undefined {
  const style =
    COMMENTS.find(([pattern]) => pattern.test(path))?.[1] ?? (/^#!.*\b(ba|z|da)?sh\b/.test(text) ? HASH : undefined);
  if (!style) return undefined;
  let isInBlock = false;
  return text.split(/\r?\n/).map((whole) => {
    let rest = whole.trim();
    if (isInBlock || (style.hasBlocks && rest.startsWith('/*'))) {
      const end = rest.indexOf('*/', isInBlock ? 0 : 2);
      isInBlock = end < 0;
      rest = isInBlock ? '' : rest.slice(end + 2).trim();
    }
    return {
      text: whole.replace(/^\ufeff/, ''),
      isCode: rest !== '' && (!style.line.test(rest) || DIRECTIVE.test(rest)),
    };
  });
}

/** Whether more differs than blank lines and lines of comment. */
export function differsInLines(path: string, before: string, after: string): boolean {
  const [old, now] = [before, after].map(
    (text) =>
      linesOf(path, text)
        ?.flatMap((it) => (it.isCode ? it.text : []))
        .join('\n') ?? text,
  );
  return old !== now;
}
