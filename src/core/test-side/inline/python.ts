import type { Unit } from './unit.ts';

/** A prompt, and the lines up to the next prompt, a blank line or the end of the docstring. */
const EXAMPLE = />>> .*(?:\r?\n[ \t]*(?!>>>|"""|'''|```)\S.*)*/g;

/** Each example is a test of its own, so that others may be added around it. */
export function pythonDoctests(path: string, text: string): ReadonlyArray<Unit> {
  const owners = [...text.matchAll(/^[ \t]*(?:async def|def|class) (\w+)/gm)];
  return [...text.matchAll(EXAMPLE)].flatMap(({ 0: found, index }) => {
    const example = found.replace(/(?:"""|''')\s*$(?![\s\S])/, '');
    if (/^>>> (?:import|from) /.test(example) || /doctest:.*\+SKIP/.test(example)) return [];
    const [code = '', ...output] = example.split(/\r?\n[ \t]*/);
    const tokens = [
      ...(code.replaceAll("'", '"').match(/"[^"]*"|\w+|\S/g) ?? []),
      '\n',
      ...output.map((it) => it.trim()),
      '\n',
    ];
    const name = owners.findLast((owner) => owner.index < index)?.[1] ?? 'module';
    return [{ path, name, role: 'doctest' as const, switches: [], cases: [], tokens, text: example }];
  });
}
