import { chain, extend, prepend, swap } from '../../edits.mjs';
import { inline, LIB, testOf } from './project.mjs';

export default {
  'fixes one line, with an inline test': {
    brief: 'The peak of readings below 0 is the highest of them',
    change: {
      [LIB]: chain(
        swap('fold(0, |best, &reading| best.max(reading))', 'copied().max().unwrap_or(0)'),
        extend(`${testOf('peak_of_negatives', 'assert_eq!(Meter::new(&[-4, -2]).peak(), -2);')}\n`),
      ),
    },
  },
  'adds a method that returns nothing, and logs untested': {
    brief: 'Meter.record(reading) adds a reading',
    change: {
      [LIB]: inline(
        `impl Meter {
    pub fn record(&mut self, reading: i64) {
        eprintln!("reading {}: {reading}", self.readings.len() + 1);
        self.readings.push(reading);
    }
}`,
        testOf('records', 'let mut meter = Meter::new(&[1]);', 'meter.record(7);', 'assert_eq!(meter.peak(), 7);'),
      ),
    },
  },
  'adds a module with errors and its own tests': {
    brief: 'parse::line reads readings that commas divide',
    change: {
      [LIB]: prepend('pub mod parse;\n\n'),
      'src/parse.rs': `#[derive(Debug, PartialEq)]
pub enum Error {
    Empty,
    NotANumber(String),
}

pub fn line(text: &str) -> Result<Vec<i64>, Error> {
    if text.is_empty() {
        return Err(Error::Empty);
    }
    text.split(',').map(|part| part.trim().parse().map_err(|_| Error::NotANumber(part.into()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

${testOf('reads_numbers', 'assert_eq!(line("3, -9"), Ok(vec![3, -9]));')}

${testOf('refuses', 'assert_eq!(line(""), Err(Error::Empty));', 'assert_eq!(line("x"), Err(Error::NotANumber("x".into())));')}
}
`,
    },
  },
  'implements a trait, with an integration test': {
    brief: 'A Meter prints its count and its peak',
    change: {
      [LIB]: inline(`impl std::fmt::Display for Meter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} readings, peak {}", self.readings.len(), self.peak())
    }
}`),
      'tests/display.rs':
        '#[test]\nfn prints() {\n    assert_eq!(meter::Meter::new(&[3, 9]).to_string(), "2 readings, peak 9");\n}\n',
    },
  },
  'adds a generic function with a doctest alone': {
    brief: 'rising(values) tells whether each value is above the one before',
    change: {
      [LIB]: inline(`/// ~~~
/// assert!(meter::rising(&[1, 2, 5]));
/// assert!(!meter::rising(&[1.0, 1.0]));
/// ~~~
pub fn rising<T: PartialOrd>(values: &[T]) -> bool {
    values.windows(2).all(|pair| pair[0] < pair[1])
}`),
    },
  },
  'allows a named lint, and leaves an assertion untested': {
    brief: 'Meter.mean() gives the mean of the readings',
    change: {
      [LIB]: inline(
        `impl Meter {
    #[allow(clippy::cast_precision_loss)]
    pub fn mean(&self) -> f64 {
        assert!(!self.readings.is_empty(), "no readings");
        self.readings.iter().sum::<i64>() as f64 / self.readings.len() as f64
    }
}`,
        testOf('averages', 'assert_eq!(Meter::new(&[3, 4]).mean(), 3.5);'),
      ),
    },
  },
  'matches on prefixes that the tests rightly name': {
    brief: 'scale(prefix) knows k and M',
    change: {
      [LIB]: inline(
        `pub fn scale(prefix: &str) -> Option<i64> {
    match prefix {
        "k" => Some(1_000),
        "M" => Some(1_000_000),
        _ => None,
    }
}`,
        testOf(
          'scales',
          'assert_eq!(scale("k"), Some(1_000));',
          'assert_eq!(scale("M"), Some(1_000_000));',
          'assert_eq!(scale("x"), None);',
        ),
      ),
    },
  },
  'adds an inline test alone': {
    brief: 'Test a reading at the limit',
    change: { [LIB]: extend(`${testOf('the_limit_is_not_above', 'assert_eq!(Meter::new(&[5]).above(5), 0);')}\n`) },
  },
  'adds doc comments alone': {
    brief: 'Document the meter',
    change: {
      [LIB]: chain(
        prepend('//! Readings of a sensor.\n\n'),
        swap('    pub fn above', '    /// How many readings exceed `limit`.\n    pub fn above'),
      ),
    },
  },
  'declares a refactor': {
    brief: 'Use an iterator in Meter.above',
    unwitnessed: ['src/**'],
    change: {
      [LIB]: swap(
        /let mut count.*? {8}count\n/gs,
        'self.readings.iter().filter(|&&reading| reading > limit).count()\n',
      ),
    },
  },
  'adds an alias, and tests its result': {
    brief: 'higher(a, b) gives the higher of two readings',
    change: {
      [LIB]: (text) => `pub use std::cmp::max as higher;\n\n${text}`,
      'tests/higher.rs': '#[test]\nfn picks() {\n    assert_eq!(meter::higher(3, 9), 9);\n}\n',
    },
  },
};
