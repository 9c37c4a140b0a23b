import { type Write, writing } from './write.ts';

/** Codex's own format. */
export function patchWrites(patch: string, cwd: string | null): ReadonlyArray<Write> {
  const headers = [...patch.matchAll(/^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm)];
  return headers.flatMap(([, verb, path = ''], at) => {
    const isGone = verb === 'Delete File' || headers[at + 1]?.[1] === 'Move to';
    return writing(cwd, isGone ? 'remove' : verb === 'Update File' ? 'edit' : 'create', [path.trim()]);
  });
}

/** A unified diff, with `strip` folders taken from the start of each name. */
export function diffWrites(diff: string, cwd: string | null, strip: number): ReadonlyArray<Write> {
  return [...diff.matchAll(/^--- ([^\t\r\n]+)(?:\t.*)?\r?\n\+\+\+ ([^\t\r\n]+)/gm)].flatMap(
    ([, from = '', to = '']) => {
      const kind = from === '/dev/null' ? 'create' : to === '/dev/null' ? 'remove' : 'edit';
      const segments = (kind === 'remove' ? from : to).split('/');
      return writing(cwd, kind, [segments.slice(Math.min(strip, segments.length - 1)).join('/')]);
    },
  );
}
