import { expect, it } from 'vitest';
import { ASSAY } from '../../src/cli/program.ts';
import { VIEWS, viewIn } from '../../src/cli/views.ts';

it.each([
  ['status --json', 'status'],
  ['--project-root work work inspect a', 'work inspect'],
  ['work list', 'work list'],
  ['status --help', undefined],
  ['help work list', undefined],
  ['work', undefined],
  ['work run status', undefined],
  ['campaign status', undefined],
])('for `assay %s`, the only command to be loaded is %s', (line, name) => {
  expect(viewIn(line.split(' '))).toBe(name);
});

it('hides no command by loading a view alone', () => {
  for (const view of VIEWS.commands) {
    expect(ASSAY.commands.filter(({ name }) => `${name} `.startsWith(`${view.name} `))).toEqual([view]);
  }
});
