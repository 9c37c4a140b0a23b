import { runCli } from '../commands/frame/run.ts';
import { outsideLayer, terminalLayer, unlocatedTerminalLayer } from './live.ts';
import { VIEWS, viewIn } from './views.ts';

const services = { layer: terminalLayer, unlocated: unlocatedTerminalLayer, files: outsideLayer };

/** The launcher keeps the code that is compiled for each new `use`. */
export const use: string | undefined = viewIn(process.argv.slice(2));

(use ? Promise.resolve(VIEWS) : import('./program.ts').then(({ ASSAY }) => ASSAY))
  .then((program) => runCli({ ...program, ...services, io: process }))
  .then((status) => process.exit(status));
