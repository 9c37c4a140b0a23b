import { runCli } from './cli/run.ts';
import { liveLayer } from './live.ts';
import { ASSAY } from './program.ts';

runCli({ ...ASSAY, layer: liveLayer, io: process }).then((status) => process.exit(status));
