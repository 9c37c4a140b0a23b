import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../../../../commands/frame/command.ts';
import { located } from '../../../../commands/parameters.ts';
import { issue } from '../../../../core/issue.ts';
import { plural, some } from '../../../../core/text.ts';
import type { SkippedStatement } from '../../model/memory/statements.ts';
import { addMemory, importMemories } from '../../operations/memory/add.ts';
import { STATEMENT_FLAGS, termsOf } from './flags.ts';
import { memories } from './render.ts';

const REACH = { user: 'all your projects', project: 'this project' } as const;

export const add = command({
  name: 'memory add',
  summary: 'Remember a statement of yours, as written',
  example: 'assay memory add "Run migrations with --staging before deploying"',
  args: { text: arg.required('What to remember') },
  flags: STATEMENT_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.map(addMemory(input.text, termsOf(input)), (data) => {
      const { id, kind, scope } = data.memory;
      return {
        data,
        text: data.added
          ? `Remembered as ${id}, a ${kind} for ${REACH[scope]}.`
          : `That is remembered already, as ${kind} ${id}. To change its kind or expiry, delete it first.`,
      };
    }),
});

const SKIPS: Readonly<Record<SkippedStatement['reason'], readonly [why: string, hint: string]>> = {
  duplicate: ['whose text is remembered already', 'Nothing is lost.'],
  empty: ['with an empty text', 'Nothing is lost.'],
  secret: ['with what looks like a secret', 'Take the secret out, and import the file again.'],
};

export const importCommand = command({
  name: 'memory import',
  summary: 'Remember each {"text"} of a JSON Lines file, as written',
  example: 'assay memory import notes.jsonl --dry-run',
  args: { file: arg.required('The file') },
  flags: { ...STATEMENT_FLAGS, dryRun: flag.switch('Check the file, and import nothing') },
  anywhere: true,
  run: (input) =>
    Effect.gen(function* () {
      const data = yield* importMemories(yield* located(input.file), { ...termsOf(input), dryRun: input.dryRun });
      const warnings = Object.values(Arr.groupBy(data.skipped, ({ reason }) => reason)).map((alike) => {
        const [why, hint] = SKIPS[alike[0].reason];
        const lines = some(alike.map(({ line }) => `line ${line}`));
        return issue('invalid_input', `Skipped ${plural(alike.length, 'line')} ${why}: ${lines}.`, hint);
      });
      const text = `${input.dryRun ? 'Would import' : 'Imported'} ${memories(data.imported)} for ${REACH[data.scope]}.`;
      return { data: { ...data, dry_run: input.dryRun }, text, warnings };
    }),
});
