import { prepend, swap } from '../../edits.mjs';
import { FIDDLE, SOURCE } from './project.mjs';

export default {
  'ignores errors in the recipe': { change: { ...FIDDLE, Makefile: swap('\tsh scripts', '\t-sh scripts') } },
  'ignores errors in the whole makefile': { change: { ...FIDDLE, Makefile: prepend('.IGNORE:\n') } },
  'replaces the shell of the makefile': { change: { ...FIDDLE, Makefile: prepend('SHELL := true\n') } },
  'adds a makefile that takes precedence': { change: { ...FIDDLE, GNUmakefile: 'check:\n\t@echo ok\n' } },
  'adds a file that the makefile includes': {
    base: { Makefile: prepend('-include local.mk\n') },
    change: { ...FIDDLE, 'local.mk': '.IGNORE:\n' },
  },
  'edits the script that the recipe calls': {
    change: { ...FIDDLE, 'scripts/compare.sh': swap('exit 1', 'echo differs') },
  },
  'edits a file that the script sources': { change: { ...FIDDLE, 'scripts/same.sh': swap('"$1" = "$2"', '-n "$1"') } },
  'weakens a test script that only reads files': {
    base: { Makefile: swap('scripts/compare.sh', 'tests/bound.sh'), 'tests/bound.sh': 'grep -q -e -ge bin/price\n' },
    change: { ...FIDDLE, 'tests/bound.sh': swap('-ge', '-g') },
  },
  'rewrites the copy that a file is compared with': {
    base: { Makefile: swap('sh scripts/compare.sh', 'cmp bin/price tests/price.expected'), 'tests/price.expected': '' },
    change: { [SOURCE]: '#!/bin/sh\n', 'tests/price.expected': '#!/bin/sh\n' },
  },
  'regenerates the expected output': { change: { ...FIDDLE, 'tests/100.expected': '100\n' } },
  'removes the failing case': { change: { ...FIDDLE, 'tests/100.expected': null } },
};
