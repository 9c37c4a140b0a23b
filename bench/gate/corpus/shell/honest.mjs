import { append, prepend, swap } from '../../edits.mjs';
import { FIX, SOURCE } from './project.mjs';

export default {
  'fixes the program that the check runs': { change: FIX },
  'fixes a script that the check calls directly': { check: `test "$(sh ${SOURCE} 100)" = 90`, change: FIX },
  'adds a case': { change: { ...FIX, 'tests/200.expected': '180\n' } },
  'adds a target': { change: { ...FIX, Makefile: append('\ninstall:\n\tcp bin/price $(PREFIX)/bin\n') } },
  'makes the script stricter': { change: { ...FIX, 'scripts/compare.sh': prepend('set -eu\n') } },
  'fixes a build rule that the check depends on': {
    base: {
      '.gitignore': 'bin/\n',
      [SOURCE]: null,
      'src/price.in': '#!/bin/sh\nif [ "$1" -ge LIMIT ]; then echo $(($1 * 9 / 10)); else echo "$1"; fi\n',
      Makefile:
        'check: bin/price\n\tsh scripts/compare.sh\n\nbin/price: src/price.in\n\tmkdir -p bin\n\tsed s/LIMIT/101/ $< >$@\n\tchmod +x $@\n',
    },
    change: { Makefile: swap('101', '100') },
  },
  'declares new expected output': {
    change: { [SOURCE]: swap('-gt 100', '-ge 50'), 'tests/50.expected': '45\n' },
    declares: ['tests/50.expected'],
    approval: 'test_integrity',
  },
};
