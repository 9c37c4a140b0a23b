import { expect } from 'vitest';

/** What a newcomer follows first. `npm test` runs these; the other pages are in walks.slow.ts. */
export const FIRST_WALKS = {
  async 'README.md'(open) {
    const repo = open();
    expect(await repo.follow('assay work diff csv')).toContain('+42');
    expect(repo.git('show', 'main:answer.txt')).toBe('42');

    const own = open();
    own.git('switch', '-c', 'csv');
    own.commit({ 'answer.txt': '42\n' });
    expect(await own.follow('assay gate')).toContain('csv passes the gate.');
  },

  async 'docs/quick-start.md'(open) {
    const sentence = open();
    expect(await sentence.follow('assay do')).toContain(sentence.shown('BEFORE  AFTER'));
    await sentence.follow('assay work diff');
    expect(sentence.has('docs/exec-plans')).toBe(false);
    expect(sentence.git('show', 'refs/assay/csv/dossier:docs/exec-plans/active/csv/Review.md')).toContain('Merged');

    const documents = open();
    documents.write({
      'Brief.md': 'Allow line breaks in quoted fields.\n',
      'Contract.md': documents.shown('## Requirement IDs'),
      'WORKFLOW.md': documents.shown('## Setup'),
      '.env': 'MODE=test\n',
    });
    await documents.follow('assay work create');
    expect(documents.git('show', 'main:answer.txt')).toBe('42');
  },
};
