// Which of the product's parsers reads each file that the docs show.

import * as Either from 'effect/Either';
import { expect } from 'vitest';
import { parseMemory, parseNotify, parseObserver } from '../../src/core/documents/config.ts';
import { readToml } from '../../src/core/documents/toml.ts';
import { readClaim, readReview } from '../../src/core/work/answers.ts';
import { parseConfig, parseContract, parsePlan, parsePolicies, parseWorkflow } from '../../src/library/core.ts';
import { valueIn } from '../core/documents/parsed.ts';
import { calledBy } from './calls.ts';

const by = (parse) => (source) => valueIn(parse(source));

const config = by((source) =>
  Either.all([parseConfig([source]), parseNotify([source]), parseObserver([source]), parseMemory([source], [])]),
);

function workflow(source) {
  // The parser leaves a section that it does not know alone, so a wrong heading would pass in silence.
  for (const section of source.text.split(/^(?=## )/m)) {
    const spoilt = { ...source, text: `${section}\n| a |\n| - |\n` };
    expect(Either.isLeft(parseWorkflow(spoilt)), `${section} is no section of a workflow`).toBe(true);
  }
  return valueIn(parseWorkflow(source));
}

function answers({ text }) {
  const [claim, review] = text.match(/^\{.*/gm);
  const { status, ...rest } = JSON.parse(claim);
  expect(readClaim(claim)).toEqual({ claim: status, ...rest });
  expect(readReview(review, ['REQ-1', 'REQ-2'])).toEqual(JSON.parse(review));
}

async function mcpServer(source) {
  const { command, args } = valueIn(readToml(source)).mcp_servers.assay;
  expect(await calledBy([command, ...args].join(' '))).toBe('mcp');
}

/** The first row that fits counts. */
const FILES = [
  ['markdown', /^## Requirement IDs/, by(parseContract)],
  ['markdown', /^## Must/, by((source) => parsePolicies([source]))],
  ['markdown', /^## /, workflow],
  ['markdown', /^# |^- \[/, by(parsePlan)],
  ['json', /"features"/, by(parsePlan)],
  ['jsonc', /^\/\/ Executor/, answers],
  ['toml', /^\[mcp_servers/, mcpServer],
  ['toml', /^\[/, config],
];

/** A function that throws unless the block is sound, or nothing if the block is no file. */
export const parserOf = ({ language, text }) =>
  FILES.find(([written, shape]) => written === language && shape.test(text))?.[2];
