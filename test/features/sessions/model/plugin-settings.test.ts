import * as Either from 'effect/Either';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { commandWords } from '../../../../src/core/shell/command-words.ts';
import { AGENT_LAYOUTS } from '../../../../src/features/sessions/model/plugin/agents.ts';
import {
  HOOK_EVENTS,
  hookEntries,
  shellLine,
  withHooks,
  withoutHooks,
} from '../../../../src/features/sessions/model/plugin/hook-entries.ts';
import {
  edited,
  readSettingsFile,
  unreadableSyntax,
} from '../../../../src/features/sessions/model/plugin/settings-file.ts';

const SEEDED = { seed: 1, numRuns: 25 };

const read = (file, text) => Either.getOrThrow(readSettingsFile({ file, text }));
const change = (file, text, editsFor) => Either.getOrThrow(edited({ file, text }, editsFor(read(file, text))));
const refusal = (file, text, edits) => Either.getOrThrow(Either.flip(edited({ file, text }, edits)))[0].message;

const WORDS = ['/usr/bin/node', '/opt/assay/assay-hook.cjs', 'codex'];
const add = (text, words = WORDS) => change('hooks.json', text, (settings) => withHooks(settings, 'codex', words));
const remove = (text) => change('hooks.json', text, withoutHooks);
const handler = (command) => ({ type: 'command', command });

describe('hooks in JSON', () => {
  const theirs = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint // not a comment, ]" }] }';

  it.each([
    ['nothing', '{}\n'],
    ['one line', '{"model":"opus","limit":12345678901234567890,"ratio":1.0}'],
    ['tabs and CRLF', '{\r\n\t"model": "opus",\r\n\t"env": { "A": "\\u00e9" }\r\n}\r\n'],
    ['a byte order mark', '\uFEFF{\n    "model": "opus"\n}\n'],
    ['comments', '// Mine.\n{\n  /* "hooks": 1, */\n  "model": "opus" // the best\n  // the end\n}\n'],
    ['a comment alone', '{ // to do\n}\n'],
    ['trailing commas', `{\n  "hooks": {\n    "Stop": [\n      ${theirs},\n    ],\n  },\n}\n`],
    ["the user's hooks", `{\n  "hooks": { "PreToolUse": [${theirs}], "Notification": [${theirs}] },\n  "z": 1\n}`],
    ['a repeated key', `{"hooks": 1, "hooks": {"Stop": [${theirs}]}}`],
  ])('come and go without a trace in a file with %s', (_, text) => {
    const installed = add(text);
    const events = hookEntries(read('hooks.json', installed)).map(({ event }) => event);
    expect(events.sort()).toEqual(Object.keys(HOOK_EVENTS.codex).sort());
    expect(/(?<!\r)\n/.test(installed)).toBe(!text.includes('\r\n'));
    expect(add(installed)).toBe(installed);
    expect(remove(installed)).toBe(text);
  });

  it('leave any other settings as they were', () => {
    const files = fc
      .tuple(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })), fc.constantFrom(0, 2, 4, '\t'))
      .map(([settings, indent]) => JSON.stringify(settings, null, indent));
    const holds = (text) => {
      const { hooks: _, ...others } = JSON.parse(add(text));
      expect(others).toEqual(JSON.parse(text));
      expect(remove(add(text))).toBe(text);
    };
    fc.assert(fc.property(files, holds), SEEDED);
  });

  it('are indented as the file is', () => {
    const installed = add(JSON.stringify({ hooks: { Stop: [JSON.parse(theirs)] } }, null, 4));
    expect(installed).toBe(JSON.stringify(JSON.parse(installed), null, 4));
  });

  it("are renewed in place when Assay has moved, and leave a group's other handlers and a user's wrapper", () => {
    const wrappers = ['echo assay-hook codex', 'A=1 assay-hook codex', 'assay-hook codex | tee log'].map(handler);
    const old = handler("/old/node '/old place/assay-hook.cjs' codex");
    const before = { Stop: [{ hooks: [old, ...wrappers] }, { hooks: [handler('assay-hook codex')] }] };
    const installed = add(JSON.stringify({ hooks: before }));
    expect(JSON.parse(installed).hooks.Stop).toEqual([{ hooks: [handler(WORDS.join(' ')), ...wrappers] }]);
    expect(JSON.parse(remove(installed))).toEqual({ hooks: { Stop: [{ hooks: wrappers }] } });
  });

  it('keep a comment that the user has put among them', () => {
    const text = remove(add('{}').replace('"Stop": [', '// Why.\n"Stop": [ // How.'));
    expect(text).toMatch(/\/\/ Why\.\n[\s\S]*\/\/ How\.\n/);
    expect(hookEntries(read('hooks.json', text))).toEqual([]);
  });

  it('hold any path as text', () => {
    const holds = (folder) => {
      const words = [`/${folder}/node`, `/${folder}/assay-hook.cjs`, 'codex'];
      expect(commandWords(shellLine(words))).toEqual(Either.right(words));
      expect(remove(add('{}', words))).toBe('{}');
    };
    fc.assert(fc.property(fc.stringOf(fc.constantFrom(...'a \'"$`\\;*~#(é\n')), holds), SEEDED);
  });

  it.each([
    ['{\n  "a": 1\n  "b": 2\n}', /^hooks\.json:3: /],
    ['{"key": secret}', /^hooks\.json(?!.*secret)/],
    ['{"a": [', /not JSON/],
    ['{,}', /not JSON/],
    ['{"a": [,]}', /not JSON/],
    ['{} /* open', /not JSON/],
    ['// Nothing yet.', /not JSON/],
    ['[]', /no JSON object/],
    ['{"hooks": null}', /"hooks" should be a table/],
    ['{"hooks": {"Stop": {}}}', /"hooks.Stop" should be a list/],
  ])('are refused by %j', (text, message) => {
    expect(refusal('hooks.json', text, withHooks({}, 'codex', WORDS))).toMatch(message);
  });

  it.each([
    ['{"a": "// ,]"}', 'codex', null],
    ['{"a": 1,}', 'claude', 'comments or trailing commas'],
    ['{} // b', 'codex', 'comments or trailing commas'],
    ['\uFEFF{}', 'codex', 'a byte order mark'],
    ['\uFEFF{}', 'claude', null],
  ])('in %j are hidden from %s by %s', (text, agent, block) => {
    expect(unreadableSyntax({ file: 'a.json', text }, agent)).toBe(block);
  });
});

describe("the plugin in Codex's TOML", () => {
  const { register, registrations } = AGENT_LAYOUTS.codex;
  const FOLDER = '/home/o\'neil/"a" \\b';
  const on = (text, folder = FOLDER) => change('config.toml', text, () => register(folder));
  const off = (text) => change('config.toml', text, () => registrations['config.toml'].map((path) => ({ path })));

  it.each([
    ['comments', '#:schema x\nmodel = "a" # mine\nratio = 1.0\n\n[features]\nhooks = true\n# The end.\n'],
    ['trailing spaces', 'model = "a"  \n \n[tui] \n'],
    ['only a comment', '# Nothing yet.\n'],
    ['CRLF and a byte order mark', '\uFEFFmodel = "a"\r\n\r\n[tui]\r\nsince = 1979-05-27\r\n'],
    ['other plugins', '[plugins."a@b"]\nenabled = true # keep\n\n# About z.\n[z]\nlist = [1,\n  2]\n'],
    ['inline tables', 'plugins = { "a@b" = { enabled = true } }\nmarketplaces.b.source = "/b"\n'],
    ['a header within a string', 'notes = """\n[plugins."assay@assay-local"]\n"""\n'],
  ])('comes and goes without a trace in a file with %s', (_, text) => {
    const installed = on(text);
    expect(read('config.toml', installed)).toMatchObject({
      marketplaces: { 'assay-local': { source_type: 'local', source: FOLDER } },
      plugins: { 'assay@assay-local': { enabled: true } },
    });
    expect(/(?<!\r)\n/.test(installed)).toBe(!text.includes('\r\n'));
    expect(on(installed)).toBe(installed);
    expect(off(installed)).toBe(text);
  });

  it('leaves mixed line ends mixed, and is switched on again beside a comment', () => {
    const text = 'a = 1\r\nb = 2\n';
    expect(off(on(text))).toBe(text);
    const noted = (value) => on(text).replace('enabled = true', `enabled = ${value} # Slow?`);
    expect(on(noted(false))).toBe(noted(true));
  });

  it('follows a move, and leaves what was written after it', () => {
    const after = '\n# Trusted on Monday.\n[hooks.state.a]\ntrusted_hash = "x"\n';
    const text = `${on('a = 1\n').replace('enabled = true', 'enabled = false')}${after}`;
    expect(on(text, '/new')).toBe(on('a = 1\n', '/new') + after);
    expect(off(text)).toBe(`a = 1\n${after}`);
  });

  it.each(['# model = "b"\n', '\n# model = "b"\n'])('leaves the comment %j below it', (comment) => {
    expect(off(on('a = 1\n') + comment)).toContain('# model = "b"\n');
  });

  it.each([
    ['a = 1\nb = \n', /^config\.toml:2: /],
    ['plugins = true\n', /"plugins" should be a table/],
  ])('is refused by %j', (text, message) => expect(refusal('config.toml', text, register(FOLDER))).toMatch(message));
});
