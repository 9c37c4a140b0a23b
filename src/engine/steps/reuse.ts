import * as Effect from 'effect/Effect';
import { fingerprint } from '../../core/digest.ts';
import { TEST_INTEGRITY } from '../../core/guards/verdict.ts';
import type { Validation } from '../../core/spec/contract.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import type { Baseline } from '../../core/validation/expectation.ts';
import type { Purpose, ValidationResult } from '../../core/work/records.ts';
import type { StoredResult, Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Project } from '../../services/project.ts';
import type { Program } from '../program.ts';
import type { Carried } from '../room/carry.ts';
import { censusOf, storedCensus } from './census.ts';

/** Raised when a check is run more strictly than before, so that no pass under the older rules is reused. */
const RULES = 2;

export interface Question {
  readonly purpose: Purpose;
  readonly tree: string;
  /** The base commit that the tree stands on. */
  readonly parent: string;
  /** The default is all that the agent may see. */
  readonly validations?: ReadonlyArray<Validation>;
  /** The results on that base. */
  readonly baseline?: ReadonlyArray<ValidationResult>;
  /** Run everything, whatever has passed before. */
  readonly fresh?: boolean;
}

export interface Planned {
  readonly validation: Validation;
  readonly baseline: Baseline | null;
  readonly key: string;
  /** A pass with the same inputs, which stands in for running it. */
  readonly earlier: StoredResult | null;
}

/** Whether `test_integrity` will weigh lost tests against a declaration or `May Change`. */
const excusesLoss = ({ spec, declarations, operatorEdits }: Work, purpose: Purpose): boolean =>
  purpose === 'put_back' ||
  (spec.workflow.guards.some(({ name }) => name === TEST_INTEGRITY) &&
    declarations.length + operatorEdits.length + spec.contract.may_change.length > 0);

const isWhole = (result: ValidationResult): Program<boolean> =>
  Effect.gen(function* () {
    return (
      (yield* (yield* Artifacts).get(result.log)) !== null && (!result.census || (yield* storedCensus(result)) !== null)
    );
  });

/** Finds the passes that need not be run again. A validation may need what those before it built. */
export const planValidations = (work: Work, carried: Carried, question: Question): Program<ReadonlyArray<Planned>> =>
  Effect.gen(function* () {
    const { spec, reusable } = work;
    const { setup, execution } = spec.workflow;
    const root = [(yield* Project).store, spec.directory, execution.clean_room, execution.validation_sandbox];
    let key = fingerprint([RULES, question.tree, question.parent, root, setup, carried.key]);
    const planned: Planned[] = [];
    for (const validation of question.validations ?? validationsOf(spec)) {
      const { id, covers: _covers, ...inputs } = validation;
      const before = question.baseline?.find((result) => result.id === id);
      const baseline = before
        ? { census: yield* censusOf(before), lossIsJudgedElsewhere: excusesLoss(work, question.purpose) }
        : null;
      key = fingerprint([
        key,
        inputs,
        validation.expect === 'no-worse' && [before?.census, baseline?.lossIsJudgedElsewhere],
      ]);
      const pass = validation.reuse && !question.fresh ? reusable.find((result) => result.key === key) : undefined;
      planned.push({ validation, baseline, key, earlier: pass && (yield* isWhole(pass)) ? pass : null });
    }
    const lastToRun = planned.findLastIndex(({ earlier }) => !earlier);
    return planned.map((each, at) => (at < lastToRun && each.earlier?.left_files ? { ...each, earlier: null } : each));
  });
