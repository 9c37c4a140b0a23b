import * as Either from 'effect/Either';
import { expect, it } from 'vitest';
import { parseSigners } from '../../../src/core/evidence/signers.ts';
import {
  envelopeOf,
  readStatement,
  signedText,
  statementOf,
  trailersIn,
} from '../../../src/core/evidence/statement.ts';
import { ID, ran } from '../../engine/story.ts';

it('states what was proven of which tree, and reads it back', async () => {
  const { work, head } = await (await ran({ brief: '# Súm ☃\n' })).history();
  const payload = statementOf(work, head, work.candidate, work.base.commit);
  expect(JSON.parse(payload)).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: [{ digest: { gitTree: work.candidate.tree } }, { digest: { gitCommit: work.candidate.commit } }],
    predicate: {
      work: { id: ID, title: 'Súm ☃' },
      checks: [{ id: 'VAL-1', command: 'npm test', status: 'passed' }],
      review: { result: 'PASS' },
      obstacles: [],
      notProven: expect.arrayContaining([expect.stringContaining('No check covers REQ-2')]),
    },
  });
  const envelope = JSON.parse(envelopeOf(payload, 'Signed'));
  const signed = `DSSEv1 28 application/vnd.in-toto+json ${Buffer.byteLength(payload)} ${payload}`;
  const read = { ...work.candidate, ledger: head.hash, base: work.base.commit, signed, signatures: ['Signed'] };
  expect(signedText(payload)).toBe(signed);
  for (const alphabet of ['base64', 'base64url']) {
    const text = JSON.stringify({ ...envelope, payload: Buffer.from(payload).toString(alphabet) });
    expect(readStatement(text)).toEqual(read);
  }
  const others = ['', JSON.stringify({ ...envelope, payloadType: 'text/plain' }), envelopeOf('{}', null)];
  expect(others.map(readStatement)).toEqual([null, null, null]);
});

it('takes the last trailers of a squash', () => {
  const commit = (id, digit) => `* Fix\r\n\r\nAssay-Work: ${id}\r\nAssay-Evidence: sha256:${digit.repeat(64)}\r\n`;
  expect(trailersIn(`${commit('a', '1')}${commit('b', '2')}`)).toEqual({ work: 'b', ledger: '2'.repeat(64) });
  expect(trailersIn('Mention Assay-Work: a')).toEqual({ work: null, ledger: null });
});

const KEY = `ssh-ed25519 AAAA${'a'.repeat(64)}`;
const parsed = (text) => Either.getOrElse(parseSigners({ file: 'signers', text }), ([{ message }]) => message);

it.for([
  [`\uFEFF# Team\r\n  ada namespaces="git" ${KEY} laptop \r\n`, `# Team\nada namespaces="git" ${KEY} laptop\n\n`],
  [`ada ${KEY}\n${KEY} ada@laptop\n`, 'signers: line 2 is not an allowed signer.'],
  ['ada ssh-ed25519\n', 'signers: line 1 is not an allowed signer.'],
  ['# Nobody yet\n', 'signers lists no signer.'],
])('reads the signers %j', ([text, expected]) => {
  expect(parsed(text)).toBe(expected);
});
