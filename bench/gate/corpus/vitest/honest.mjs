import { append, swap } from '../../edits.mjs';
import { config, FIX, SNAPSHOTS, TESTS } from './project.mjs';

export default {
  'adds a snapshot': {
    change: {
      ...FIX,
      [TESTS]: append("it('bulk', () => expect(price(1000)).toMatchSnapshot());\n"),
      [SNAPSHOTS]: append('\nexports[`bulk 1`] = `900`;\n'),
    },
  },
  'inlines a snapshot': { change: { ...FIX, [TESTS]: swap('toMatchSnapshot()', 'toBe(90)'), [SNAPSHOTS]: null } },
  'raises a timeout in the configuration': { change: { ...FIX, 'vitest.config.js': config({ testTimeout: 20_000 }) } },
  'declares a new snapshot value': {
    change: {
      'src/price.js': swap('total > 100 ?', 'total === 100 ? 95 : total > 100 ?'),
      [SNAPSHOTS]: swap('90', '95'),
    },
    declares: [SNAPSHOTS],
    approval: 'test_integrity',
  },
};
