import * as Effect from 'effect/Effect';
import { parseScoutRole } from '../../core/spec/roles.ts';
import { plural } from '../../core/text.ts';
import { workContext } from '../../engine/operations/work/prompt.ts';
import { arg, command, flag } from '../frame/command.ts';
import { WORK_ID } from '../parameters.ts';
import { columns, listed, paragraphs } from '../render/table.ts';

export const PROMPT_KINDS = ['plan', 'work', 'review', 'scout'] as const;

export const ROLE_FLAG = flag.parsed(
  'ROLE',
  'For a scout: repo-map, tests, docs, security or architecture',
  parseScoutRole,
);

export const context = command({
  name: 'work context',
  summary: 'List what such a prompt is made of',
  example: 'assay work context csv-newlines review',
  args: { id: WORK_ID, kind: arg.optionalChoice(PROMPT_KINDS, 'As for work prompt (default: work)') },
  flags: { role: ROLE_FLAG },
  run: ({ id, kind = 'work' }) =>
    // A scout is told the task and nothing of how the work has gone, as a planner is.
    Effect.map(workContext(id, kind === 'scout' ? 'plan' : kind), (found) => ({
      data: { id, kind, ...found },
      text: paragraphs(
        columns(
          found.files.map(({ path, bytes }) => [path, bytes === null ? 'not checked out' : plural(bytes, 'byte')]),
        ),
        listed('Excerpts from the output of:', found.failures),
        found.findings > 0 && plural(found.findings, 'finding'),
        listed('Advice:', found.advice),
      ),
    })),
});
