import assert from 'node:assert/strict';
import * as Either from 'effect/Either';
import type { Issue, IssueCode } from '../../core/issue.ts';
import { decide, type WorkCommand } from '../../core/work/decide.ts';
import type { RecordedWorkEvent, WorkEvent, WorkEventType } from '../../core/work/events.ts';
import { fold } from '../../core/work/evolve.ts';
import { assess, type GateFacts } from '../../core/work/gate.ts';
import { next, type RunFacts, type Step, type Stop } from '../../core/work/next.ts';
import type { Work } from '../../core/work/state.ts';

export interface WhenDecided {
  /** The command gives exactly these events. Of one that is named by its type, the data is not compared. */
  readonly thenEvents: (...expected: ReadonlyArray<WorkEventType | WorkEvent>) => void;
  readonly thenRefused: (...codes: ReadonlyArray<IssueCode>) => void;
}

/** Each `then` throws an `AssertionError` unless it holds. Codes must be the same ones, in any order. */
export interface Given {
  readonly when: (command: WorkCommand) => WhenDecided;
  /** The step that a run takes now, whole or by its kind. */
  readonly thenStep: (expected: Step | Step['kind']) => void;
  /** A run stops now for these reasons or, with none, because it has reached its goal. */
  readonly thenStop: (...codes: ReadonlyArray<IssueCode>) => void;
  readonly thenGateOpen: () => void;
  readonly thenGateShut: (...codes: ReadonlyArray<IssueCode>) => void;
}

const listed = (issues: ReadonlyArray<Issue>): string =>
  issues.map(({ code, message }) => `\n  ${code}: ${message}`).join('') || ' none.';

function assertCodes(issues: ReadonlyArray<Issue>, expected: ReadonlyArray<IssueCode>, what: string): void {
  const distinct = (codes: ReadonlyArray<IssueCode>): ReadonlyArray<IssueCode> => [...new Set(codes)].sort();
  const message = `Expected ${what} ${expected.join(', ') || 'no reason'}, but the reasons are:${listed(issues)}`;
  assert.deepEqual(distinct(issues.map(({ code }) => code)), distinct(expected), message);
}

/**
 * Starts a test of the rules from a work's events. Unless `facts` says otherwise, it is the moment of the last event,
 * and the repository holds the candidate and nothing else.
 */
export function given(events: ReadonlyArray<RecordedWorkEvent>, facts: Partial<RunFacts & GateFacts> = {}): Given {
  const state = fold(events);
  const tree = facts.tree ?? state?.candidate?.tree ?? '';
  const gateFacts: GateFacts = { tipTree: tree, uncommitted: [], missingArtifacts: [], ...facts };
  const work = (): Work => state ?? assert.fail('The given events create no work.');
  const step = (): Step | Stop => {
    assert.ok(work().run && work().checkout, 'The given events do not end inside a run that has its checkout.');
    return next(work(), { nowMs: facts.nowMs ?? Date.parse(work().updatedAt), tree });
  };
  return {
    when(command) {
      const decision = decide(state, command, gateFacts);
      return {
        thenEvents(...expected) {
          if (Either.isLeft(decision)) assert.fail(`Expected events, but it is refused:${listed(decision.left)}`);
          const actual = decision.right.map((event, at) => (typeof expected[at] === 'object' ? event : event.type));
          assert.deepEqual(actual, expected);
        },
        thenRefused(...codes) {
          if (Either.isLeft(decision)) return assertCodes(decision.left, codes, 'a refusal for');
          assert.fail(
            `Expected a refusal, but it gives ${decision.right.map(({ type }) => type).join(', ') || 'no event'}.`,
          );
        },
      };
    },
    thenStep(expected) {
      const actual = step();
      if (actual.kind === 'stop') assert.fail(`Expected a step, but the run stops. Reasons:${listed(actual.issues)}`);
      assert.deepEqual(typeof expected === 'string' ? actual.kind : actual, expected);
    },
    thenStop(...codes) {
      const actual = step();
      if (actual.kind !== 'stop') assert.fail(`Expected a stop, but the next step is ${JSON.stringify(actual)}.`);
      assertCodes(actual.issues, codes, 'a stop for');
    },
    thenGateOpen() {
      const issues = assess(work(), gateFacts);
      assert.ok(!issues.length, `Expected the gate to be open, but it is shut:${listed(issues)}`);
    },
    thenGateShut(...codes) {
      const issues = assess(work(), gateFacts);
      assert.ok(issues.length, 'Expected the gate to be shut, but it is open.');
      assertCodes(issues, codes, 'the gate to be shut for');
    },
  };
}
