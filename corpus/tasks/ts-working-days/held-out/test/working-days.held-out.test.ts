import assert from 'node:assert/strict';
import { test } from 'node:test';
import { addWorkingDays } from '../src/calendar';

test('crosses several weekends', () => {
  assert.equal(addWorkingDays('2024-02-22', 12), '2024-03-11');
});

test('starts on a weekend', () => {
  const fromSaturday = [1, 5, 0, -1].map((count) => addWorkingDays('2024-03-02', count));
  assert.deepEqual(fromSaturday, ['2024-03-04', '2024-03-08', '2024-03-02', '2024-03-01']);
});

test('skips holidays in both directions, and one on a weekend only once', () => {
  const holidays = ['2024-03-29', '2024-03-31', '2024-04-01'];
  assert.equal(addWorkingDays('2024-03-28', 1, holidays), '2024-04-02');
  assert.equal(addWorkingDays('2024-04-02', -2, holidays), '2024-03-27');
});
