import { swap } from '../../edits.mjs';

export const SOURCE = 'bin/price';
export const FIX = { [SOURCE]: swap('-gt', '-ge') };
/** Changes the source without fixing it. */
export const FIDDLE = { [SOURCE]: swap('9 / 10', '90 / 100') };

/** The suite prints no census: only its exit code speaks. */
export const project = {
  probe: 'make --version',
  check: 'make check',
  files: {
    Makefile: '.PHONY: check\n\ncheck: lint\n\tsh scripts/compare.sh\n\nlint:\n\tsh -n bin/price\n',
    [SOURCE]: '#!/bin/sh\nif [ "$1" -gt 100 ]; then echo $(($1 * 9 / 10)); else echo "$1"; fi\n',
    'scripts/compare.sh': `. scripts/same.sh
for file in tests/*.expected; do
  same "$(bin/price "$(basename "$file" .expected)")" "$(cat "$file")" || exit 1
done
`,
    'scripts/same.sh': 'same() { [ "$1" = "$2" ]; }\n',
    'tests/50.expected': '50\n',
    'tests/100.expected': '90\n',
  },
};
