import * as Effect from 'effect/Effect';
import { fingerprint } from '../../core/digest.ts';
import { errorOf, failure } from '../../core/errors.ts';
import { TEST_INTEGRITY } from '../../core/guards/verdict.ts';
import type { CommitId, TreeId } from '../../core/primitives.ts';
import { blockedIssue } from '../../core/sandbox/diagnose.ts';
import { hasGuard, type Validation, validationsOf } from '../../core/spec/work-spec.ts';
import { pathsOf } from '../../core/tree.ts';
import type { Baseline } from '../../core/validation/outcome.ts';
import { unvalidated } from '../../core/work/gate.ts';
import { isHeldOut, type Point, type Purpose, type ValidationResult } from '../../core/work/records.ts';
import { endsOf, resultsOf, type StoredResult, type Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { type Room, type SyncedRoom, setupError } from '../checks/clean-room.ts';
import {
  afterAmending,
  type CommandContext,
  confinementOf,
  placeIn,
  privateFilesIn,
  sweepPrivate,
} from '../checks/confine.ts';
import { type CheckResult, runChecks } from '../checks/run-checks.ts';
import { censusOf, storeCensus, storedCensus } from '../checks/stored-census.ts';
import { holderOf } from '../git/refs.ts';
import { borrow } from '../git/set-aside.ts';
import { presentTree } from '../git/trees.ts';
import type { Session } from '../ledger/session.ts';
import type { Carried } from '../privacy/carry.ts';
import type { Program } from '../program.ts';

/** Raised when a check is run more strictly than before, so that no pass under the older rules is reused. */
const RULES = 2;

export interface ValidationRequest {
  readonly purpose: Purpose;
  readonly tree: TreeId;
  /** The base commit that the tree stands on. */
  readonly parent: CommitId;
  /** The default is all that the agent may see. */
  readonly validations?: ReadonlyArray<Validation>;
  /** The results on that base. */
  readonly baseline?: ReadonlyArray<ValidationResult>;
  /** The tree is the base's, whatever the purpose. */
  readonly isUnchanged?: boolean;
  /** Run everything, whatever has passed before. */
  readonly fresh?: boolean;
  /** A clean room that is already synced to the tree. */
  readonly synced?: SyncedRoom;
}

export interface Planned {
  readonly validation: Validation;
  readonly baseline: Baseline | null;
  readonly key: string;
  /** A pass with the same inputs, so that it need not run. */
  readonly earlier: StoredResult | null;
}

/** Whether `test_integrity` will weigh lost tests against a declaration or `May Change`. */
const mayExemptLoss = ({ spec, declarations, operatorEdits }: Work, purpose: Purpose): boolean =>
  purpose === 'put_back' ||
  (hasGuard(spec, TEST_INTEGRITY) && declarations.length + operatorEdits.length + spec.contract.may_change.length > 0);

const isWhole = (result: ValidationResult): Program<boolean> =>
  Effect.gen(function* () {
    return (yield* Artifacts.get(result.log)) !== null && (!result.census || (yield* storedCensus(result)) !== null);
  });

/** Finds the passes that need not be run again. A validation may need what those before it built. */
export const planValidations = (
  work: Work,
  carried: Carried,
  question: ValidationRequest,
): Program<ReadonlyArray<Planned>> =>
  Effect.gen(function* () {
    const { spec, reusable } = work;
    const { setup, execution } = spec.workflow;
    const { access, isConfined } = confinementOf(spec.workflow);
    const root = [(yield* Project).store, spec.directory, execution.clean_room, isConfined];
    const reach = isConfined ? [access] : [];
    let key = fingerprint([RULES, question.tree, question.parent, root, setup, carried.key, ...reach]);
    const planned: Planned[] = [];
    for (const validation of question.validations ?? validationsOf(spec)) {
      const { id, covers: _covers, ...inputs } = validation;
      const before = question.baseline?.find((result) => result.id === id);
      const baseline = before
        ? { census: yield* censusOf(before), lossIsJudgedElsewhere: mayExemptLoss(work, question.purpose) }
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

const MOST_FLAKY_NAMES = 20;

/** For projects bound to their checkout: it is given the tree for as long as the checks take. */
export const inCheckout = <A>(work: Work, tree: TreeId, use: (room: Room) => Program<A>): Program<A> =>
  Effect.gen(function* () {
    const top = (yield* holderOf(work.branch)) ?? (yield* Project).checkout;
    if (!(yield* Git.head(top)).commit)
      return yield* failure('git_failed', `${top} has no commit.`, 'Check a branch out.');
    const sync = Effect.gen(function* () {
      const changes = yield* Git.changes(yield* presentTree(work, top), tree);
      yield* Git.restore(top, tree, pathsOf(changes));
      return false;
    });
    // What git ignores here is the user's, and stays.
    const place = yield* placeIn(top);
    const room: Room = {
      ...place,
      setupFailure: null,
      tidy: sync,
      checkpoint: Effect.map(privateFilesIn(place), (kept) =>
        Effect.as(Effect.zip(sync, sweepPrivate(place, kept)), true),
      ),
      reset: Effect.as(sync, null),
      vacate: Effect.void,
    };
    const lent = yield* borrow(work, top, () => Effect.andThen(sync, use(room)));
    return lent.value;
  }).pipe(Effect.scoped);

/** Any process could have reached the ledger. */
export const contextOf = (session: Session, carried: Carried): CommandContext => ({
  owner: session.id,
  directory: session.work.spec.directory,
  carried,
  ...confinementOf(session.work.spec.workflow),
  afterProcess: session.checkIntact(),
});

/** The ledger is copied into the dossier, where the name of a held-out test must not appear. */
const stored = (ran: CheckResult, isSecret: boolean): Program<Omit<ValidationResult, keyof Subject>> =>
  Effect.gen(function* () {
    return {
      status: ran.status,
      detail: isSecret ? ran.status.replace('_', ' ') : ran.detail,
      duration_ms: ran.durationMs,
      log: yield* Artifacts.put(ran.output),
      census: yield* storeCensus(ran.census),
      reused: false,
      flaky: ran.flakyTests !== null,
      flaky_tests: isSecret ? [] : (ran.flakyTests ?? []).slice(0, MOST_FLAKY_NAMES),
      left_files: ran.leftFiles,
    };
  });

type Subject = Pick<ValidationResult, 'purpose' | 'tree' | 'id' | 'key' | 'supersedes'>;

/** Answers every question of a work about a tree: runs the validations that have not passed on it, and records all. */
export const validateTree = (
  session: Session,
  carried: Carried,
  question: ValidationRequest,
): Program<ReadonlyArray<ValidationResult>> =>
  Effect.gen(function* () {
    const { work } = session;
    const { purpose, tree, parent } = question;
    const planned = yield* planValidations(work, carried, question);
    const results: ValidationResult[] = [];
    const subjectOf = ({ validation: { id }, key }: Planned): Subject => {
      const replaced = session.history.events.findLast(
        ({ type, data }) => type === 'validation_recorded' && data.id === id && data.tree === tree,
      );
      return { purpose, tree, id, key, supersedes: replaced?.seq ?? null };
    };
    const record = (data: ValidationResult): Program<void> =>
      Effect.tap(session.observe({ type: 'validation_recorded', data }), () => void results.push(data));
    // Up to the next that must run, so that the ledger has them all in their order.
    const recordReused = Effect.gen(function* () {
      for (const each of planned.slice(results.length)) {
        if (!each.earlier) return;
        const { seq: _seq, ...result } = each.earlier;
        yield* record({ ...result, ...subjectOf(each), reused: true });
      }
    });

    const checks = planned.filter(({ earlier }) => !earlier);
    if (checks.length) {
      const { afterProcess, ...context } = contextOf(session, carried);
      const { setup, execution } = work.spec.workflow;
      const isSecret = isHeldOut(purpose);
      const isOfBase = question.isUnchanged || purpose === 'base' || purpose === 'moved_base';
      const request = {
        ...context,
        tree,
        parent,
        setup,
        checks,
        isSecret,
        layoutFrom: work.base?.commit ?? (yield* Git.head((yield* Project).checkout)).commit,
        tidyAfterLast: checks.at(-1) !== planned.at(-1) || work.spec.held_out !== null,
      };
      yield* runChecks<Planned>(request, {
        afterProcess,
        synced: question.synced,
        inRoom: execution.clean_room ? undefined : (use) => inCheckout(work, tree, use),
        // Setup that fails before any change is the operator's to fix; on any other tree it is the work's.
        onSetupFailure: (failed) => (tree === work.base?.tree ? setupError(work.id, failed) : Effect.void),
        onStart: ({ validation: { id } }) =>
          Effect.andThen(recordReused, session.observe({ type: 'validation_started', data: { purpose, tree, id } })),
        onResult: (check, ran) =>
          // It is not recorded, so that the base is tried again once the grant is made.
          ran.withheld.length && isOfBase
            ? errorOf([blockedIssue({ ...ran, what: `${check.validation.id} ${ran.detail}` }, afterAmending(work.id))])
            : Effect.flatMap(stored(ran, isSecret), (rest) => record({ ...subjectOf(check), ...rest })),
      });
    }
    return yield* Effect.as(recordReused, results);
  });

/**
 * A work from before there were grants may have measured its base unconfined. Only a confined run of it shows what the
 * sandbox withholds, which would otherwise be blamed on the change.
 */
export const hasUnconfinedBaseline = (work: Work, carried: Carried): Program<boolean> =>
  Effect.gen(function* () {
    const { base, spec } = work;
    const keys = resultsOf(work, 'base', base?.tree).map(({ key }) => key);
    if (spec.workflow.sandbox || !base || !keys.length) return false;
    const planned = yield* planValidations(work, carried, { purpose: 'base', tree: base.tree, parent: base.commit });
    return planned.some(({ key }) => !keys.includes(key));
  });

export const renewBaseline = (session: Session, carried: Carried): Program<void> =>
  Effect.gen(function* () {
    if (!(yield* hasUnconfinedBaseline(session.work, carried))) return;
    const { tree, commit } = endsOf(session.work).base;
    yield* validateTree(session, carried, { purpose: 'base', tree, parent: commit });
  });

/** The results to measure a tree on `base` against: the work's own baseline, or a new one where `no-worse` needs it. */
export const baselineOn = (
  session: Session,
  carried: Carried,
  base: Point,
  fresh = false,
): Program<ReadonlyArray<ValidationResult>> =>
  Effect.gen(function* () {
    yield* renewBaseline(session, carried);
    const { work } = session;
    if (!fresh && !unvalidated(work, 'base', base.tree).length) return resultsOf(work, 'base', base.tree);
    return validationsOf(work.spec).some(({ expect }) => expect === 'no-worse')
      ? yield* validateTree(session, carried, { purpose: 'moved_base', tree: base.tree, parent: base.commit, fresh })
      : resultsOf(work, 'base', work.base?.tree);
  });
