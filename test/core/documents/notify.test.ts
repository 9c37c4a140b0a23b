import { expect, test } from 'vitest';
import { parseNotify } from '../../../src/core/documents/config.ts';
import { reports, valueIn } from './parsed.ts';

const parse = (...tables) =>
  parseNotify(tables.map((table, at) => ({ file: `${at}.toml`, text: `[notify]\n${table}` })));

test.each([
  [[], { command: null, webhook: null }],
  [['command = ["a b", "c"]'], { command: ['a b', 'c'] }],
  [['command = "a b"'], { command: 'a b' }],
  [['command = "a b"\nargs = []'], { command: ['a b'] }],
  [['command = "a"\nargs = ["x"]', 'args = ["y"]'], { command: ['a', 'y'] }],
  [['command = "a"\nargs = ["x"]', 'command = "b | c"'], { command: 'b | c' }],
  [['webhook = "https://a.example"', 'url = "https://b.example"'], { webhook: 'https://b.example' }],
  [['url = "https://a.example"', 'on = []'], { webhook: 'https://a.example', on: [] }],
])('%j', (tables, notify) => expect(valueIn(parse(...tables))).toMatchObject(notify));

test.each([
  ['command = []', /0.toml:2: .*a list of words/],
  ['comand = "a"', /:2: .*Did you mean "command"/],
  ['on = ["done"]', /:2: .*"approval_needed"/],
  ['url = "a.example/hush"', /:2: .*https:/],
  ['url = "https://me:hush@a.example"', /:2: .*no user name/],
  ['url = https://a.example/hush', /:2: .*straight quotes/],
  ['webhook = "https://a.example/hush"\nurl = "https://b.example/hush"', /:3: .*Keep one/],
])('refuses %j, and quotes no address', (table, report) => {
  expect(reports(parse(table))).toEqual([expect.stringMatching(report)]);
  expect(reports(parse(table)).join()).not.toContain('hush');
});
