import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { findSandbox } from '../src/adapters/sandbox/wrapper.ts';
import { liveMachine } from '../src/adapters/sandbox/machine.ts';

const nowhere = { checkout: tmpdir(), directory: '', store: tmpdir(), workspace: tmpdir() };
const program = findSandbox(liveMachine({ PATH: '/usr/bin:/bin' }, nowhere, tmpdir()), []);
const words =
  process.platform === 'darwin'
    ? ['-p', '(version 1) (allow default)']
    : ['--unshare-user', '--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '--proc', '/proc'];

/** Whether a sandbox starts here. Assay's own probe is not asked, since a fault in it would then skip its tests. */
export const canConfine = program !== null && spawnSync(program, [...words, 'true']).status === 0;
