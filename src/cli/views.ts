import { commandNamed } from '../commands/frame/catalogue.ts';
import type { Program } from '../commands/frame/dispatch.ts';
import { route } from '../commands/frame/route.ts';
import { inspect } from '../commands/work/inspect.ts';
import { list } from '../commands/work/list.ts';
import type { Services } from '../engine/program.ts';
import { status } from './status.ts';

/** The commands that people and scripts run over and over. Loading all the others takes longer than these do. */
export const VIEWS: Omit<Program<Services>, 'layer'> = {
  version: '',
  featured: [],
  groups: {},
  commands: [status, inspect, list],
};

/** The name of the one that is asked for, if any. Help does not count, since it may speak of any command. */
export function viewIn(argv: ReadonlyArray<string>): string | undefined {
  const { name } = route(VIEWS, argv);
  const wantsHelp = argv.some((word) => /^(help|--help|-h)$/.test(word));
  return wantsHelp ? undefined : commandNamed(VIEWS, name)?.name;
}
