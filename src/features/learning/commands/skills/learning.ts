import * as Effect from 'effect/Effect';
import { command, flag } from '../../../../commands/frame/command.ts';
import { plural } from '../../../../core/text.ts';
import { budgetStatus, type Lesson, learnSkills } from '../../operations/reflector/learn.ts';

function verdict({ outcome, skill, by }: Lesson): string {
  switch (outcome) {
    case 'proposed':
      return `${by === 'model' ? 'the model' : 'rules'} proposed ${skill}. Read it with \`assay skills show ${skill}\`.`;
    case 'known':
      return `${skill} already stands for it.`;
    case 'done_before':
      return `learned from before${skill ? `, as ${skill}` : ''}.`;
    case 'would_learn':
      return 'would be learned from.';
    case 'skipped':
      return 'skipped.';
    case 'refused':
    case 'nothing':
      return 'no skill.';
  }
}

const shown = (lesson: Lesson): string =>
  [`${lesson.origin.replace(/:(.*:)?/, ' ')}: ${verdict(lesson)}`, ...lesson.notes].join('\n  ');

export const learn = command({
  name: 'skills learn',
  summary: 'Propose skills from merged works and repaired turns',
  example: 'assay skills learn --work-id fix-parser',
  flags: {
    workId: flag.text('ID', 'Only this merged work'),
    trace: flag.text('ID', 'Only this turn'),
    dryRun: flag.switch('List what would be learned from, and call no model'),
  },
  run: ({ workId, trace, dryRun }) =>
    Effect.gen(function* () {
      const { lessons, warnings, enabled } = yield* learnSkills({ workId: workId?.normalize('NFC'), trace, dryRun });
      const budget = enabled ? yield* budgetStatus : null;
      const lines = [
        lessons.map(shown).join('\n') || 'There is nothing new to learn from.',
        ...(budget?.calls ? [`Today's budget has ${plural(budget.remaining, 'token')} left.`] : []),
      ];
      return {
        data: { enabled, dry_run: dryRun, lessons, budget },
        text: enabled ? lines.join('\n') : 'Memory is switched off, so nothing is learned.',
        warnings,
      };
    }),
});
