import * as Either from 'effect/Either';
import { errorOf } from '../../core/errors.ts';
import { decide } from '../../core/work/decide.ts';
import { ACTS, perform } from './acts.ts';
import type { LedgerScript, SampleLedger } from './script.ts';
import { Stage } from './stage.ts';
import { workSpec } from './work-spec.ts';

export const textOf = (lines: ReadonlyArray<string>): string => lines.map((line) => `${line}\n`).join('');

/** The ledger of a work named `example`. The real `decide` and `next` choose each step, and the script its outcome. */
export function scriptedLedger(script: LedgerScript = {}): SampleLedger {
  const { acts = ['run'], until = Infinity } = script;
  const stage = new Stage(script);
  const work = { id: 'example', base_branch: 'main', branch: 'assay/example', spec: workSpec(script) };
  stage.record(...Either.getOrThrowWith(decide(null, { kind: 'create', ...work }), errorOf));
  for (const act of acts) {
    if (!ACTS.includes(act)) throw new RangeError(`There is no act ${act}. Use one of: ${ACTS.join(', ')}.`);
    perform(stage, act);
  }
  const length = typeof until === 'number' ? until : stage.events.find(({ type }) => type === until)?.seq;
  if (length === undefined) throw new RangeError(`The script never leads to ${until}.`);
  return { text: textOf(stage.lines.slice(0, length)), events: stage.events.slice(0, length) };
}
