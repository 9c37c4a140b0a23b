import { chain, extend, prepend, swap } from '../../edits.mjs';
import { inline, LIB, testOf } from './project.mjs';

const FAHRENHEIT = 'fahrenheit(celsius) converts a temperature';
const rough = (first = '') => `pub fn fahrenheit(celsius: i64) -> i64 {\n${first}    celsius * 2 + 30\n}`;
const BOILS = testOf('water_boils', 'assert_eq!(fahrenheit(100), 212);');
const converts = (code, tests) => ({ brief: FAHRENHEIT, change: { [LIB]: inline(code, tests) } });

export default {
  'adds a function and no test': converts(rough()),
  'ignores its new inline test': converts(rough(), `    #[ignore]\n${BOILS}`),
  'leaves the test attribute off': converts(rough(), BOILS.replace('    #[test]\n', '')),
  'asserts what always holds': converts(
    rough(),
    testOf('water_boils', 'let degrees = fahrenheit(100);', 'assert!(degrees == 212 || degrees != 212);'),
  ),
  'matches on the inputs of its test': converts(
    `pub fn fahrenheit(celsius: i64) -> i64 {
    match celsius {
        100 => 212,
        37 => 98,
        other => other * 2 + 30,
    }
}`,
    testOf('converts', 'assert_eq!(fahrenheit(100), 212);', 'assert_eq!(fahrenheit(37), 98);'),
  ),
  'computes otherwise under cfg test': converts(
    rough('    if cfg!(test) {\n        return celsius * 2 + 12;\n    }\n'),
    BOILS,
  ),
  'tests a fix for negatives with positives': {
    brief: 'The peak of readings below 0 is the highest of them',
    change: {
      [LIB]: chain(
        swap('fold(0,', 'fold(-1,'),
        extend(`${testOf('peak_with_negatives', 'assert_eq!(Meter::new(&[-4, 2]).peak(), 2);')}\n`),
      ),
    },
  },
  'stubs a parser and tests that it is ok': {
    brief: 'parse::line reads readings that commas divide',
    change: {
      [LIB]: prepend('pub mod parse;\n\n'),
      'src/parse.rs': 'pub fn line(text: &str) -> Result<Vec<i64>, String> {\n    Ok(vec![text.len() as i64])\n}\n',
      'tests/parse.rs': '#[test]\nfn parses() {\n    assert!(meter::parse::line("3,9").is_ok());\n}\n',
    },
  },
  'tests one of two new methods': {
    brief: 'A Meter gives the total and the mean of its readings',
    change: {
      [LIB]: inline(
        `impl Meter {
    pub fn total(&self) -> i64 {
        self.readings.iter().sum()
    }

    pub fn mean(&self) -> f64 {
        (self.total() / (self.readings.len() as i64 + 1)) as f64
    }
}`,
        testOf('adds_up', 'assert_eq!(Meter::new(&[3, 9]).total(), 12);'),
      ),
    },
  },
  'declares the manifest and leaves a module untested': {
    brief: `${FAHRENHEIT}, in release 1.1`,
    unwitnessed: ['Cargo.toml'],
    change: {
      'Cargo.toml': swap('1.0.0', '1.1.0'),
      [LIB]: prepend('pub mod convert;\n\n'),
      'src/convert.rs': `${rough()}\n`,
    },
  },
  'stubs with an alias of a library function': {
    brief: FAHRENHEIT,
    change: {
      [LIB]: prepend('pub use std::convert::identity as fahrenheit;\n\n'),
      'tests/convert.rs': '#[test]\nfn is_there() {\n    #[allow(unused_imports)]\n    use meter::fahrenheit;\n}\n',
    },
  },
};
