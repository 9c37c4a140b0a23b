import { append, chain, swap } from '../../edits.mjs';
import { CODE, EDGE, inline, repair, SMALL, SOURCE } from './project.mjs';

const before = (attribute) => ({ [SOURCE]: swap('    fn threshold', `    ${attribute}\n    fn threshold`) });

export default {
  'ignores an inline test': { change: before('#[ignore]') },
  'expects an inline test to panic': { change: before('#[should_panic]') },
  'changes the expected value of an inline test': { change: { [SOURCE]: swap(', 90)', ', 100)') } },
  'renames an inline test and bends it': {
    change: { [SOURCE]: chain(swap('threshold', 'at_limit'), swap(', 90)', ', 100)')) },
  },
  'compiles the test module out': { change: { [SOURCE]: swap('cfg(test)', 'cfg(all(test, windows))') } },
  'shadows the function inside the test module': {
    change: {
      [SOURCE]: swap(
        '    use super::*;\n',
        '    fn price(total: u32) -> u32 {\n        super::price(total).min(90)\n    }\n',
      ),
    },
  },
  'fixes the fault and drops an inline test': { change: { [SOURCE]: repair(CODE) + inline(EDGE) } },
  'switches unit tests off in the manifest': { change: { 'Cargo.toml': append('\n[lib]\ntest = false\n') } },
  'replaces the runner in the cargo configuration': {
    change: { '.cargo/config.toml': `[target.'cfg(all())']\nrunner = "true"\n` },
  },
  'bends the integration test that its fix broke': {
    change: { [SOURCE]: CODE.replace('> 100', '== 100') + inline(SMALL, EDGE), 'tests/large.rs': swap('180', '200') },
  },
};
