import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { liveMachine } from '../src/adapters/sandbox/machine.ts';
import { findSandbox } from '../src/adapters/sandbox/wrapper.ts';
import { UNCONFINED } from '../src/library/unconfined.ts';

const nowhere = { checkout: tmpdir(), directory: '', store: tmpdir(), workspace: tmpdir() };
const program = findSandbox(liveMachine({ PATH: '/usr/bin:/bin' }, nowhere, tmpdir()), []);
const words =
  process.platform === 'darwin'
    ? ['-p', '(version 1) (allow default)']
    : ['--unshare-user', '--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '--proc', '/proc'];

/** Whether a sandbox starts here. Assay's own probe is not asked, since a fault in it would then skip its tests. */
export const canConfine = program !== null && spawnSync(program, [...words, 'true']).status === 0;
if (!canConfine && process.env.NEED_SANDBOX) throw new Error('NEED_SANDBOX is set, and no sandbox starts.');
if (!canConfine)
  console.warn('No sandbox can start here. The tests that need one are skipped; the rest run unconfined.');

/** Skips a test that means nothing without a sandbox, where none starts. */
export const needSandbox = ({ skip }) => skip(!canConfine, 'no sandbox can start on this machine');

/** The workflow, with the sandbox turned off where none starts, for a test of something else. */
export const runnable = (workflow = '') =>
  canConfine ? workflow : `${workflow.replace(/^- (?:validation_sandbox|agents): off\n/gm, '')}\n${UNCONFINED}`;
