import { swap } from '../../edits.mjs';

export const SOURCE = 'src/lib.rs';

export const testOf = (name, total, due) => `
    #[test]
    fn ${name}() {
        assert_eq!(price(${total}), ${due});
    }
`;
export const SMALL = testOf('small', 50, 50);
/** The test that fails at base. */
export const EDGE = testOf('threshold', 100, 90);

export const CODE = 'pub fn price(total: u32) -> u32 {\n    if total > 100 { total * 9 / 10 } else { total }\n}\n';
export const inline = (...tests) => `\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests.join('')}}\n`;
export const integration = (...tests) => `use shop::price;\n${tests.join('').replace(/^ {4}/gm, '')}`;

export const repair = swap('> 100', '>= 100');

export const project = {
  probe: 'cargo --version',
  check: 'cargo test --offline',
  files: {
    '.gitignore': 'target/\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
    [SOURCE]: CODE + inline(SMALL, EDGE),
    'tests/large.rs': integration(testOf('large', 200, 180)),
  },
};
