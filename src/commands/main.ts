import { runCli } from './cli/run.ts';
import { terminalLayer } from './live.ts';
import { ASSAY } from './program.ts';

runCli({ ...ASSAY, layer: terminalLayer, io: process }).then((status) => process.exit(status));
