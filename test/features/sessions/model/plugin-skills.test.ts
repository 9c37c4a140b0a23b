import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { ASSAY } from '../../../../src/cli/program.ts';
import { commandNamed } from '../../../../src/commands/frame/command.ts';
import { parse, route } from '../../../../src/commands/frame/parse.ts';
import { parseContract } from '../../../../src/core/documents/contract.ts';
import { commandWords } from '../../../../src/core/shell/command-words.ts';
import { parsePlan } from '../../../../src/features/campaign/model/plan/parse.ts';
import { PLUGIN_SKILLS } from '../../../../src/features/sessions/model/plugin/plugin-files.ts';

const tokensOf = (name) => new MarkdownIt().parse(PLUGIN_SKILLS[name], {});
const exampleIn = (name) => ({ file: name, text: tokensOf(name).find(({ type }) => type === 'fence').content });

it.each(Object.keys(PLUGIN_SKILLS))('%s has its name, and calls only commands and flags that exist', async (name) => {
  const text = PLUGIN_SKILLS[name];
  expect(parseYaml(text.split('---\n')[1])).toEqual({ name, description: expect.stringMatching(/Use (when|before)/) });

  const calls = tokensOf(name)
    .flatMap(({ children }) => children ?? [])
    .filter(({ type, content }) => type === 'code_inline' && content.startsWith('assay '));
  expect(calls).toHaveLength(text.match(/\bassay /g).length);
  for (const { content } of calls) {
    const routed = route(ASSAY, Either.getOrThrow(commandWords(content)).slice(1));
    const found = commandNamed(ASSAY, routed.name);
    expect(found, content).toBeTruthy();
    await Effect.runPromise(parse(found, routed.rest));
  }
});

it("the skills' examples are a contract and a plan that Assay reads", () => {
  const { validations } = Either.getOrThrow(parseContract(exampleIn('draft-contract')));
  expect(validations).toMatchObject([{ id: 'VAL-1', expect: 'red-first' }]);
  const { features } = Either.getOrThrow(parsePlan(exampleIn('campaign')));
  expect(features).toMatchObject([{ id: 'F001' }, { id: 'F002', dependencies: ['F001'] }]);
});
