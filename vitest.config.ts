import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === 'slow' ? 'test/**/*.slow.ts' : 'test/**/*.test.ts'],
    testTimeout: 180_000,
    hookTimeout: 120_000,
    // Equal, because a pool that lets an idle worker go can fail the run.
    minWorkers: 3,
    maxWorkers: 3,
    // Loading Effect anew for each file would take a third of the time.
    isolate: false,
  },
}));
