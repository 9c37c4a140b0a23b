// Property tests over a ledger of your own:
//   node ledger-properties.mjs .git/assay/works/ID/events.jsonl
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { checkInvariants, fold, readLedger } from 'assay-harness/core';
import { damagedLedgers, given } from 'assay-harness/testing';
import fc from 'fast-check';

const [path] = process.argv.slice(2);
assert.ok(path, 'Give the path of an events.jsonl.');
const text = readFileSync(path, 'utf8');
const { events, damage } = readLedger(text, path);
const SEEDED = { seed: 1 };

test('the ledger is whole, and keeps its promises', () => {
  assert.equal(damage, null);
  assert.deepEqual(checkInvariants(events), []);
});

test('the state can be stored at any moment, and the replay goes on from there', () => {
  const resumes = (at) => {
    const stored = structuredClone(fold(events.slice(0, at)));
    assert.deepEqual(fold(events.slice(at), stored), fold(events));
  };
  fc.assert(fc.property(fc.nat(events.length), resumes), SEEDED);
});

test('the gate was open whenever a merge began', () => {
  for (const { type, seq } of events) {
    if (type === 'merge_started') given(events.slice(0, seq - 1)).thenGateOpen();
  }
});

test('any damage to it is noticed, at the right line', () => {
  const isNoticed = (damaged) => {
    const reading = readLedger(damaged.text);
    const [violation] = checkInvariants(reading.events);
    assert.equal(reading.damage?.code ?? null, damaged.code);
    assert.equal(violation?.invariant ?? null, damaged.invariant);
    assert.equal(violation?.seq ?? reading.events.length + 1, damaged.line);
  };
  fc.assert(fc.property(damagedLedgers(text), isNoticed), SEEDED);
});
