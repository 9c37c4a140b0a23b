import { describe, expect, it } from 'vitest';
import { redact, secretsIn } from '../../../src/core/redact.ts';
import { excerpt } from '../../../src/core/validation/outcome.ts';

describe('an excerpt', () => {
  const noise = Array.from({ length: 2000 }, (_, at) => `ok ${at} - fine`).join('\n');

  it('is the whole of a short output, without colours', () => {
    expect(excerpt('\x1b[31mnot ok\x1b[0m 1\n', 100)).toBe('not ok 1\n');
  });

  it.each(['not ok 7 - adds', '--- FAIL: TestSum', 'E   assert 1 == 2', 'TypeError: no', '✖ adds'])(
    'finds %j in the middle of a long one, and keeps the end',
    (trouble) => {
      const shown = excerpt(`${noise}\n${trouble}\nthe reason\n${noise}\n1 failed`, 1500);
      expect(shown).toContain(`${trouble}\nthe reason`);
      expect(shown).toMatch(/1 failed$/);
    },
  );

  it('finds an error of the Rust compiler', () => {
    expect(excerpt(`${noise}\nerror[E0308]: mismatched types\n${noise}`, 1500).includes('E0308')).toBe(true);
  });

  it.each([
    ['many failures', 'not ok 1\n'.repeat(50_000)],
    ['one long line', '😀'.repeat(200_000)],
  ])('stays near its limit, in whole characters, given %s', (_, output) => {
    const shown = excerpt(output, 1001);
    expect(shown.length).toBeLessThan(1100);
    expect(shown.isWellFormed()).toBe(true);
  });
});

describe('redaction', () => {
  const BODY = 'a1B2'.repeat(10);

  it.each([
    `ghp_${BODY}`,
    `sk-${BODY}`,
    `Authorization: Bearer ${BODY}`,
    `postgres://app:${BODY}@db.example/app`,
    `{"api_key": "${BODY}"}`,
    `DB_PASSWORD=${BODY}`,
    `token: ${BODY}`,
    `-----BEGIN RSA PRIVATE KEY-----\n${BODY}\n-----END RSA PRIVATE KEY-----`,
  ])('masks %j, and nothing around it', (secret) => {
    const masked = redact(`before ${secret} after`);
    expect(masked).toMatch(/^before .*\[redacted\].* after$/);
    expect(masked).not.toContain('a1B2');
    expect(redact(masked)).toBe(masked);
  });

  it.each([
    'Unexpected token: identifier',
    'if (token === other)',
    `commit ${'ab12'.repeat(10)}`,
    'task-runner-of-the-whole-project',
  ])('leaves %j alone', (text) => expect(redact(text)).toBe(text));

  it('learns the secrets of an .env file, and masks the longest first', () => {
    const secrets = secretsIn('PORT=123456\r\nDB_PASS=swordfish\r\nexport API_KEY="swordfish-two"\r\n');
    expect(redact('swordfish-two swordfish 123456', secrets)).toBe('[redacted] [redacted] 123456');
  });

  it.each(['DB_PASS=swordfish # staging', 'DB_PASS="swordfish and chips"'])('learns the secret in %j', (line) => {
    expect(secretsIn(line).join()).toContain('swordfish');
  });
});
