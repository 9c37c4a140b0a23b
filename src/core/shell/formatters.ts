import type { Run } from './invocation.ts';
import { readOptions } from './options.ts';
import { UNNAMED, type Write, writing } from './write.ts';

/** Tools that rewrite files only when told to. */
const WHEN_ASKED: ReadonlyArray<readonly [programs: RegExp, option: RegExp]> = [
  [/^(autopep8|yapf|clang-format)$/, /^(-i|--in-place)$/],
  [/^(biome|rome)$/, /^--(write|fix|apply|apply-unsafe)$/],
  [/^(eslint|oxlint|stylelint|standard|xo|markdownlint|ruff|golangci-lint|swiftlint)$/, /^--fix(-only)?$/],
  [/^(gofmt|gofumpt|goimports|shfmt|prettier)$/, /^(-l?w|--write)$/],
  [/^(jest|vitest)$/, /^(-u|--update|--updateSnapshot)$/],
  [/^rubocop$/, /^(-[aA]|--auto-?correct(-all)?)$/],
  [/^(cargo|npm|pnpm|yarn|bun)$/, /^--(fix|write)$/],
];

/** Tools that rewrite files unless told only to look. */
const BY_DEFAULT =
  /^(black|isort|rustfmt|(ruff|dart|mix|dotnet) format|(cargo|go|deno|dprint|terraform|tofu|zig) fmt|cargo fix)( |$)/;
const ONLY_LOOKS = /^(--?(check|check-only|diff|dry-run|help|version)|--check-formatted|--verify-no-changes)$/;

const VALUED =
  'c|config= config-path= ignore-path= ignore-pattern= ext= rule= parser= plugin= l|line-length= select= ignore= ' +
  'exclude= log-level= max-warnings= format= style= edition= profile= cache-location=';
const SUBCOMMAND = /^(check|format|fmt|lint|fix|run)$/;
/** Their operands are not the files that they write. */
const INDIRECT = /^(cargo|npm|pnpm|yarn|bun|jest|vitest|go)$/;

export function formatterWrites({ program, words, cwd }: Run): ReadonlyArray<Write> {
  const asked = WHEN_ASKED.find(([names]) => names.test(program))?.[1];
  const rewrites =
    (asked && words.some((word) => asked.test(word))) ||
    (BY_DEFAULT.test(`${program} ${words[0] ?? ''}`) && !words.some((word) => ONLY_LOOKS.test(word)));
  if (!rewrites) return [];
  const { operands } = readOptions(
    words.filter((word) => word !== '-l' || program === 'black'),
    VALUED,
  );
  const files = INDIRECT.test(program) ? [] : operands.slice(SUBCOMMAND.test(operands[0] ?? '') ? 1 : 0);
  return writing(cwd, 'edit', files.length ? files : UNNAMED, { mechanical: true });
}
