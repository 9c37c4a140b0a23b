import type { Reply } from '../../../commands/frame/command.ts';
import { listed, paragraphs } from '../../../commands/render/table.ts';
import { some } from '../../../core/text.ts';
import type { ParallelStatus } from '../operations/parallel.ts';

const SHOWN_PATHS = 20;

/** Whatever else a command says, changes outside the claims are shown. */
export function replyOf({ issues, ...standing }: ParallelStatus, text: string): Reply {
  const strays = [...standing.workers, { ...standing.integrator, name: '(integrator)' }]
    .filter(({ outside_claims }) => outside_claims.length)
    .map(({ name, outside_claims }) => `${name}: ${some(outside_claims, SHOWN_PATHS)}`);
  return { data: standing, text: paragraphs(text, listed('Changed outside the claims:', strays)), issues };
}
