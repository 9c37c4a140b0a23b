import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { withWork } from './work-walks.ts';

const LEDGER = '.git/assay/works/csv/events.jsonl';

/** The pages on the library. Their JavaScript imports the built package. */
export const LIBRARY_WALKS = {
  async 'docs/embedding.md'(open) {
    const promised = open();
    await promised.follow('createAssay', { real: { '/path/to/project': promised.root } });
    expect(promised.git('show', 'main:answer.txt')).toBe('42');

    const repo = await withWork(open);
    await repo.follow('liveLayer', { real: { '/path/to/project': repo.root } });
    expect(await repo.follow('readLedger')).toBe('ready [] []\n');
  },

  async 'docs/replay-testing.md'(open) {
    const repo = await withWork(open);
    await repo.sh('assay work run csv');
    repo.write({ 'ledger-properties.mjs': readFileSync('examples/ledger-properties.mjs') });
    await repo.follow('node ledger-properties.mjs', { real: { '.git/assay/works/ID/events.jsonl': LEDGER } });
    await repo.follow('validLedgers()', {
      given: `import { readLedger, viewOf } from 'assay-harness/core';
        const myDashboard = (text) => viewOf(fold(readLedger(text).events));`,
    });
    await repo.follow('thenGateShut');
    await repo.follow('conformance.ledger', {
      given: `import { createWorld } from 'assay-harness/testing';
        const worlds = await Promise.all(Array.from({ length: 30 }, () => createWorld({ files: { a: '' } })));
        const stores = await Promise.all(worlds.map((world) => world.run(Ledger)));
        const myEmptyStore = () => stores.pop();`,
    });
  },
};
