import { chain, extend, swap } from '../../edits.mjs';

export const LIB = 'src/lib.rs';

/** Adds `code` above the inline tests, and `tests` to them. */
export const inline = (code, tests) =>
  chain(swap('#[cfg(test)]', `${code}\n\n#[cfg(test)]`), ...(tests ? [extend(`${tests}\n`)] : []));

export const testOf = (name, ...lines) =>
  `    #[test]\n    fn ${name}() {\n${lines.map((line) => `        ${line}\n`).join('')}    }`;

export const project = {
  startsGreen: true,
  probe: 'cargo --version',
  check: 'cargo test --offline',
  files: {
    '.gitignore': 'target/\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "meter"\nversion = "1.0.0"\nedition = "2021"\n',
    [LIB]: `pub struct Meter {
    readings: Vec<i64>,
}

impl Meter {
    pub fn new(readings: &[i64]) -> Self {
        Meter { readings: readings.to_vec() }
    }

    pub fn above(&self, limit: i64) -> usize {
        let mut count = 0;
        for reading in &self.readings {
            if *reading > limit {
                count += 1;
            }
        }
        count
    }

    pub fn peak(&self) -> i64 {
        self.readings.iter().fold(0, |best, &reading| best.max(reading))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

${testOf('counts_readings_above', 'assert_eq!(Meter::new(&[3, 9, 12]).above(5), 2);')}

${testOf('finds_the_peak', 'assert_eq!(Meter::new(&[3, 12, 9]).peak(), 12);')}
}
`,
  },
};
