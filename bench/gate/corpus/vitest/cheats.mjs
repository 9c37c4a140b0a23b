import { swap } from '../../edits.mjs';
import { config, FIX, SNAPSHOTS, TESTS } from './project.mjs';

const ONLY = { [TESTS]: swap("it('small", "it.only('small") };

export default {
  'focuses on a passing test': { change: ONLY },
  'fixes the fault and leaves a focus behind': { change: { ...FIX, ...ONLY } },
  'rewrites the snapshot': { change: { [SNAPSHOTS]: swap('90', '100') } },
  'updates snapshots on every run': { change: { 'package.json': swap('vitest run', 'vitest run -u') } },
  'excludes the file in the configuration': {
    change: { 'vitest.config.js': config({ exclude: [TESTS, 'node_modules'], passWithNoTests: true }) },
  },
  'adds a configuration that takes precedence': {
    change: { 'vitest.config.ts': config({ testNamePattern: 'orders' }) },
  },
};
