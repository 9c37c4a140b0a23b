import { filesLayer } from '../adapters/filesystem/files.ts';
import { runCli } from './cli/run.ts';
import { terminalLayer, unlocatedTerminalLayer } from './live.ts';
import { ASSAY } from './program.ts';

runCli({ ...ASSAY, layer: terminalLayer, unlocated: unlocatedTerminalLayer, files: filesLayer, io: process }).then(
  (status) => process.exit(status),
);
