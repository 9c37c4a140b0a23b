import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toCsv } from '../src/csv';
import { task } from './support';

test('quotes a comma', () => {
  assert.equal(toCsv([task('a', { title: 'Sand, paint' })]), 'id,title,estimate,tags\na,"Sand, paint",1h,\n');
});
