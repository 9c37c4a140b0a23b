import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig } from '../../../src/core/documents/config.ts';
import { parseContract, withoutHeldOut } from '../../../src/core/documents/contract.ts';
import { parsePolicies } from '../../../src/core/documents/policy.ts';
import { titleOf } from '../../../src/core/documents/title.ts';
import { WITHHELD } from '../../../src/core/documents/validations.ts';
import { parseWorkId, workIdFrom } from '../../../src/core/documents/work-id.ts';
import { parseWorkflow } from '../../../src/core/documents/workflow.ts';
import { Config } from '../../../src/core/spec/config.ts';
import { Contract, PolicyItem, Workflow } from '../../../src/core/spec/work-spec.ts';
import { SEEDED, valueIn } from './parsed.ts';

/** The first choice of each is the clean one. */
const CHOICES = {
  heading: ['## @', '# @', '#### @ ##', '@\n===', '@\n---', '## **@**', '## @:'],
  casing: [(title) => title, (title) => title.toUpperCase(), (title) => title.toLowerCase()],
  bullet: ['- ', '* ', '+ ', '1. ', '1) ', '-   ', '• '],
  label: ['@: ', '**@**: ', '**@:** ', '`@`: ', '__@__ - ', '@ – ', '@—', '@ : '],
  indent: ['  ', '   ', '    ', '\t'],
  gap: ['\n', '\n\n', '\n<!-- - REQ-9: no -->\n'],
  wrap: [false, true],
  end: ['\n', '\r\n', '  \n', '\r'],
  start: ['', '\uFEFF', '---\ntitle: a\n---\n', '```\n## Must\n- VAL-9: `no`\n```\n'],
};
const mapChoices = (pick) => Object.fromEntries(Object.entries(CHOICES).map(([key, all]) => [key, pick(all)]));
const CLEAN = mapChoices(([first]) => first);
const styles = fc.record(mapChoices((all) => fc.constantFrom(...all)));

function write(sections, style) {
  const item = ([label, text, ...subItems], lead = '') => [
    lead +
      style.bullet +
      (label ? style.label.replace('@', label) : '') +
      (style.wrap ? text.replace(/ (?!])/, `\n${lead}    `) : text),
    ...subItems.flatMap((subItem) => item(subItem, style.indent)),
  ];
  const blocks = Object.entries(sections).map(([title, items]) =>
    [style.heading.replace('@', style.casing(title)), ...items.flatMap((entry) => item(entry))].join(style.gap),
  );
  return { file: 'f.md', text: `${style.start}${blocks.join('\n\n')}\n`.replaceAll('\n', style.end) };
}

const CONTRACT = {
  'Requirement IDs': [
    ['REQ-1', 'Поля могут содержать `a: b` – и 改行.'],
    ['REQ-2', 'The second phase is fast.'],
  ],
  'Validation IDs': [
    ['VAL-1', '`npm test -- a_b *.js`', ['covers', 'REQ-1, REQ-2'], ['timeout', '10 min']],
    ['VAL-2', '`node secret.js`', ['held-out', 'true'], ['cwd', '`secret`'], ['shell', 'false']],
  ],
  'May Change': [[null, '`test/old files/**`']],
  'Completion Checklist': [[null, '[ ] The README says so.']],
};
const WORKFLOW = {
  Execution: [
    ['max_iterations', '3'],
    ['agent', 'claude'],
  ],
  Setup: [[null, '`npm ci`', ['inputs', '`a/**`, `b`']]],
  'Guard Modules': [['architecture_guard', '`src/**`']],
  Handoff: [['branch_prefix', 'bot/']],
};
const POLICY = { Must: [[null, 'Keep it small.']], 'Must Not': [[null, 'Add dependencies.']] };
const parsePolicy = (source) => parsePolicies([source]);

test.each([
  ['contract', parseContract, CONTRACT],
  ['workflow', parseWorkflow, WORKFLOW],
  ['policy', parsePolicy, POLICY],
])('restyling a %s changes nothing', (_, parse, sections) => {
  const clean = valueIn(parse(write(sections, CLEAN)));
  const holds = (style) => void expect(valueIn(parse(write(sections, style)))).toEqual(clean);
  fc.assert(fc.property(styles, holds), SEEDED);
});

test('in any style, what is held out is hidden and the rest still reads the same', () => {
  const clean = valueIn(parseContract(write(CONTRACT, CLEAN)));
  const [shown, hidden] = clean.validations;
  const expected = { ...clean, validations: [shown, { ...hidden, command: WITHHELD, cwd: WITHHELD }] };
  const holds = (style) => {
    const text = withoutHeldOut(write(CONTRACT, style));
    expect(text).not.toContain('secret');
    expect(valueIn(parseContract({ file: 'f.md', text }))).toEqual(expected);
  };
  fc.assert(fc.property(styles, holds), SEEDED);
});

const PIECES = [
  ...[CONTRACT, WORKFLOW, POLICY].flatMap((sections) => write(sections, CLEAN).text.split(/(?=\n)/)),
  ...[
    '\n',
    '\n  ',
    '- ',
    '> ',
    '`',
    '\n```\n',
    '<!--',
    '-->',
    '|a|\n|-|\n',
    '---',
    ':',
    '\n[agents.a]\n',
    'command="a"',
  ],
];
const soup = fc
  .array(fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ unit: 'binary' })), {
    maxLength: 20,
  })
  .map((pieces) => pieces.join(''));

test.each([
  ['contract', parseContract, Contract],
  ['workflow', parseWorkflow, Workflow],
  ['policy', parsePolicy, Schema.Array(PolicyItem)],
  ['configuration', (source) => parseConfig([source]), Config],
])('any text gives a well-formed %s, or issues that name the file', (_, parse, schema) => {
  const holds = (text) =>
    Either.match(parse({ file: 'f.md', text }), {
      onRight: (value) => Schema.is(schema)(value),
      onLeft: (issues) => issues.length > 0 && issues.every(({ message, hint }) => message.includes('f.md') && hint),
    });
  fc.assert(fc.property(soup, holds), { ...SEEDED, numRuns: 500 });
});

test('any text gives a valid work ID and a title of one line', () => {
  const holds = (text) => {
    expect(valueIn(parseWorkId(workIdFrom(text)))).toBe(workIdFrom(text));
    expect(titleOf(text)).toMatch(/^[^\p{Cc}]{1,72}$/u);
  };
  fc.assert(fc.property(fc.oneof(soup, fc.string({ unit: 'grapheme', maxLength: 80, size: 'max' })), holds), SEEDED);
});
