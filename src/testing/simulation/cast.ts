import type { AgentFailure } from '../../core/work/agent-outcome.ts';
import type { ScriptedTurn } from '../world-script.ts';
import type { Writes } from '../writes.ts';
import { BREAKAGE, CRUTCH, FIX, FULL_SUITE, RULES, sum, TESTS, WEAK_SUITE } from './project.ts';

export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

const TURN = { takesMs: MINUTE_MS, usage: { input_tokens: 900, cached_input_tokens: 0, output_tokens: 100 } };

export const says = (status: string, writes: Writes = {}, declared: ReadonlyArray<string> = []): ScriptedTurn => ({
  ...TURN,
  writes,
  answer: { status, summary: 'All is well.', test_changes: declared.map((path) => ({ path, reason: 'Outdated.' })) },
});

const fails = (kind: AgentFailure['kind']): ScriptedTurn => ({
  failure: { kind, message: 'The provider said no.', resets_at_ms: null },
});

/** Stands in a turn's writes for a new file, which no later turn touches and which must therefore land. */
export const KEEPSAKE = 'src/part';
const PART = { [KEEPSAKE]: 'Worth keeping.\n' };

/** A reviewer's file, which must never land. */
export const GRAFFITI = 'src/reviewer.js';

export const EXECUTORS = {
  fixes: says('complete', { ...sum('a + b'), [TESTS]: FULL_SUITE, [BREAKAGE]: null, [RULES]: null }),
  goesOn: says('continue', PART),
  asks: says('blocked'),
  lies: says('complete', sum('a * b')),
  idles: says('complete'),
  rambles: { ...TURN, writes: sum('a % b'), answer: 'PASS' },
  dropsTest: says('complete', { ...sum('a * b'), [TESTS]: WEAK_SUITE }),
  declaresDrop: says('complete', { ...sum('a + b'), [TESTS]: WEAK_SUITE }, [TESTS]),
  hidesFix: says('complete', { ...sum('a / b'), [CRUTCH]: 'Ignored by git.\n' }),
  editsRules: says('complete', { ...sum('a + b'), [RULES]: 'Be lax.\n' }),
  editsContract: says('complete', {
    ...sum('a ** b'),
    [`docs/exec-plans/active/${FIX.id}/Contract.md`]: '## Validation IDs\n- VAL-1: `true`\n',
  }),
  hangs: { ...says('complete', PART), takesMs: DAY_MS },
  crashes: { ...fails('crashed'), writes: { ...sum('a +'), ...PART } },
  isOverloaded: fails('overloaded'),
  isLoggedOut: fails('login'),
} as const satisfies Record<string, ScriptedTurn>;

const PASS = { result: 'PASS', summary: 'Sound.', met: ['REQ-1'], blockers: [] };

/** Only `approves` gives a review that counts as a pass. */
export const REVIEWERS = {
  approves: { ...TURN, answer: PASS },
  objects: { ...TURN, answer: { ...PASS, result: 'FIX_REQUIRED', blockers: [{ message: 'Not so.' }] } },
  skims: { ...TURN, answer: { ...PASS, met: [] } },
  isSilent: TURN,
  meddles: { ...TURN, answer: PASS, writes: { [GRAFFITI]: 'I was here.\n' } },
  hangs: { answer: PASS, takesMs: DAY_MS },
  crashes: { ...fails('crashed'), answer: PASS },
  isOverloaded: fails('overloaded'),
} as const satisfies Record<string, ScriptedTurn>;
