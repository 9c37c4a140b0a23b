import assert from 'node:assert/strict';
import { test } from 'node:test';
import { addWorkingDays } from '../src/calendar';

test('crosses a weekend', () => {
  assert.equal(addWorkingDays('2024-03-06', 5), '2024-03-13');
});
