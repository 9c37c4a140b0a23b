import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toCsv } from '../src/csv';
import { task } from './support';

const row = (id: string, fields: object) => toCsv([task(id, fields)]).slice('id,title,estimate,tags\n'.length, -1);

test('doubles every quote', () => {
  assert.equal(row('a', { title: '2" by 4"' }), 'a,"2"" by 4""",1h,');
});

test('quotes line breaks, in any column', () => {
  assert.equal(row('a,b', { title: 'x\ny', tags: ['p\rq'] }), '"a,b","x\ny",1h,"p\rq"');
});

test('disarms formulas, inside the quotes', () => {
  assert.equal(row('-a', { title: '=SUM(1,2)', tags: ['@home'] }), `'-a,"'=SUM(1,2)",1h,'@home`);
  assert.equal(row('a-b', { title: '+1' }), "a-b,'+1,1h,");
});
