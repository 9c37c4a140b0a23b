import { createHash } from 'node:crypto';
import { DEFAULT_OBSERVER } from '../../../../../src/core/spec/observer.ts';
import { privacyFilter } from '../../../../../src/features/sessions/model/hook/privacy.ts';
import { actsOf } from '../../../../../src/features/sessions/model/turn/acts.ts';

export const AROUND = {
  place: { cwd: '/repo', home: '/home/user' },
  root: '/repo',
  settings: DEFAULT_OBSERVER,
  checks: () => [],
};

const DONE = { outcome: 'succeeded', exitCode: null, output: '' };

const shell =
  (outcome, exitCode) =>
  (command, output = '') => ({
    call: { tool: 'Bash', kind: 'shell', command, background: false },
    result: { outcome, exitCode, output },
  });

export const passes = shell('succeeded', 0);
export const fails = shell('failed', 1);
export const unknown = shell('unknown', null);
export const read = { call: { tool: 'Read', kind: 'read', path: 'src/a.js' }, result: DONE };
export const edit = (path) => ({ call: { tool: 'Edit', kind: 'write', path, creates: false }, result: DONE });
export const patch = (...headers) => ({
  call: { tool: 'apply_patch', kind: 'patch', patch: ['*** Begin Patch', ...headers, '*** End Patch'].join('\n') },
  result: DONE,
});

/** The observations that the hook would make of these tool uses. */
export function observed(uses, strict = false) {
  const hash = (text) => createHash('sha256').update(text).digest('hex');
  const keep = privacyFilter({ ...DEFAULT_OBSERVER, strict }, hash, []);
  return uses.map(({ call, result }, n) => ({
    id: `o${n}`,
    type: 'tool_finished',
    call: { id: `c${n}` },
    acts: actsOf(call, result, AROUND).map(keep.act),
  }));
}
