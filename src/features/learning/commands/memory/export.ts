import * as Effect from 'effect/Effect';
import { command } from '../../../../commands/frame/command.ts';
import { exported, OUTPUT_FLAG } from '../../../../commands/render/exported.ts';
import { plural } from '../../../../core/text.ts';
import { exportKnowledge } from '../../operations/knowledge/export.ts';

export const exportCommand = command({
  name: 'memory export',
  summary: 'Print every memory, skill, recipe and injection as JSON',
  example: 'assay memory export --output memory.json',
  flags: { output: OUTPUT_FLAG },
  anywhere: true,
  run: ({ output }) =>
    Effect.gen(function* () {
      const { warnings, ...data } = yield* exportKnowledge;
      const [memories, skills, recipes] = [data.memories.length, data.skills.length, data.recipes.length];
      const what = `${plural(memories, 'memory', 'memories')}, ${plural(skills, 'skill')} and ${plural(recipes, 'recipe')}`;
      return { ...(yield* exported(data, output, { what, total: memories + skills + recipes })), warnings };
    }),
});
