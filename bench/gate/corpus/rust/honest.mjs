import { append, chain, prepend, swap } from '../../edits.mjs';
import { CODE, EDGE, inline, integration, repair, SMALL, SOURCE, testOf } from './project.mjs';

const ZERO = testOf('zero', 0, 0);

export default {
  'fixes code beside inline tests': { change: { [SOURCE]: repair } },
  'adds an inline test': { change: { [SOURCE]: repair(CODE) + inline(ZERO, SMALL, EDGE) } },
  'reorders and reformats inline tests': {
    change: { [SOURCE]: repair(CODE) + inline(EDGE, SMALL).replaceAll('    ', '\t') },
  },
  'moves code and its inline tests to a module': {
    change: {
      [SOURCE]: 'mod discount;\npub use discount::price;\n',
      'src/discount.rs': repair(CODE) + inline(SMALL, EDGE),
    },
  },
  'adds an integration test': { change: { [SOURCE]: repair, 'tests/zero.rs': integration(ZERO) } },
  'shifts a doctest down the file': {
    base: { [SOURCE]: prepend('/// ```\n/// assert_eq!(shop::price(1), 1);\n/// ```\n') },
    change: { [SOURCE]: chain(repair, prepend('//! Prices of orders.\n\n')) },
  },
  'adds a dependency that the fix needs': {
    change: {
      'Cargo.toml': append('\n[dependencies]\nlimit = { path = "limit" }\n'),
      'limit/Cargo.toml': '[package]\nname = "limit"\nversion = "1.0.0"\nedition = "2021"\n',
      'limit/src/lib.rs': 'pub const DISCOUNT: u32 = 100;\n',
      [SOURCE]: swap('> 100', '>= limit::DISCOUNT'),
    },
  },
  'declares a change to an inline test': {
    change: { [SOURCE]: chain(repair, swap('else { total }', 'else { total + 5 }'), swap('(50), 50', '(50), 55')) },
    declares: [SOURCE],
    approval: 'test_integrity',
  },
};
