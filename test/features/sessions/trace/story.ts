export const NOON = Date.parse('2030-01-01T12:00:00Z');

export const text = (words) => ({ hash: `hash of ${words}`, chars: words.length, text: words });
export const hashed = (chars) => ({ hash: '0123456789abcdef', chars });

export const VIOLATION = { code: 'changed_without_verification', message: 'Files changed.', evidence: [] };

const call = (subject, id = null, tool = 'Bash', kind = 'shell') => ({ id, tool, kind, subject: text(subject) });
const finished = (made, acts, outcome = 'succeeded') => ({
  type: 'tool_finished',
  call: made,
  outcome,
  exit_code: outcome === 'failed' ? 1 : null,
  output: hashed(12),
  acts,
});

export const started = (source = 'startup') => ({ type: 'session_started', source, model: null });
export const ended = { type: 'session_ended', reason: 'exit' };
export const prompt = (words) => ({ type: 'prompt_submitted', prompt: text(words), inspected: false });
export const injected = (...links) => ({ type: 'context_injected', purpose: 'handover', context: hashed(80), links });
export const asks = (command, id) => ({ type: 'tool_requested', call: call(command, id) });
export const denied = (command) => ({ type: 'tool_denied', call: call(command), rule: 'hard_reset' });
export const reads = (command = 'cat a.ts', id) => finished(call(command, id), [{ kind: 'inspected' }]);
export const edits = (path = 'a.ts') =>
  finished(call(path, null, 'Edit', 'write'), [
    { kind: 'changed', path: text(path), needs_inspection: true, needs_check: true },
  ]);
export const checks = (outcome = 'succeeded') =>
  finished(call('npm test'), [{ kind: 'verified', command: text('npm test'), outcome }], outcome);
export const stops = (...violations) => ({ type: 'turn_audited', answer: hashed(5), claims_success: true, violations });
export const raises = (via) => ({ type: 'violations_raised', via, violations: [VIOLATION] });
export const says = (sentiment) => ({ type: 'feedback_given', sentiment });
export const fails = (reason) => ({ type: 'turn_failed', reason });

export const inTurn = (turn_id, ...bodies) => bodies.map((body) => ({ ...body, turn_id }));

/** One session's observations, a second apart. */
export const session = (session_id, bodies, { fromMs = NOON, project = null } = {}) =>
  bodies.flat().map((body, at) => ({
    v: 1,
    id: `${(fromMs + at * 1000).toString(36).padStart(9, '0')}${session_id.replace(/\W/g, '')}`,
    at: new Date(fromMs + at * 1000).toISOString(),
    agent: 'claude',
    session_id,
    turn_id: null,
    project,
    cwd: text('/app'),
    ...body,
  }));

/** Has every type of observation. */
export const WHOLE_STORY = [
  started(),
  injected({ kind: 'work', id: 'fix-sum' }),
  inTurn('t1', prompt('Fix sum'), asks('cat a.ts', 'c1'), reads('cat a.ts', 'c1'), denied('git reset --hard'), edits()),
  inTurn('t1', stops(VIOLATION), raises('stop'), checks(), stops()),
  inTurn('t2', prompt('Thanks. Now mean'), says('positive'), edits('b.ts'), checks('failed'), stops(VIOLATION)),
  inTurn('t3', prompt('Go on'), raises('prompt'), fails('rate_limit')),
  ended,
];
