import { FILE_PROGRAMS, moved } from './file-programs.ts';
import { formatterWrites } from './formatters.ts';
import { type GitCall, gitCallOf } from './git.ts';
import type { Invocation, Place, Run } from './invocation.ts';
import { invocationsIn } from './invocations.ts';
import { diffWrites, patchWrites } from './patch.ts';
import type { ToolCall } from './tool-call.ts';
import { UNNAMED, type Write, writing } from './write.ts';

export type { Write } from './write.ts';

const INTERPRETER = /^(python[\d.]*|node|ruby|php|bun|deno)$/;
const WRITING_CALL =
  /\b(?:(?:write|append)File(?:Sync)?|File\.write|file_put_contents)\(\s*(?:['"]([^'"\n]{1,500})['"]\s*,)?|\bopen\(\s*(?:['"]([^'"\n]{1,500})['"]|[\w.]{1,80})\s*,\s*(?:mode=)?['"][wa]|(?:Path\(['"]([^'"\n]{1,500})['"]\))?\.write_(?:text|bytes)\(/g;

/** The plain ways in which a script on the command line writes a file. */
function scriptWrites({ words, input, cwd }: Run): ReadonlyArray<Write> {
  const calls = [...[...words, input ?? ''].join('\n').matchAll(WRITING_CALL)];
  return calls.flatMap(([, ...names]) => {
    const name = names.find(Boolean);
    return writing(cwd, name ? 'overwrite' : 'edit', name ? [name] : UNNAMED);
  });
}

function gitWrites({ subcommand, options, cwd }: GitCall, input: string | null): ReadonlyArray<Write> {
  const unnamed = writing(cwd, 'edit', UNNAMED, { mechanical: true });
  if (options.has('dry-run')) return [];
  switch (subcommand) {
    case 'apply': {
      if (options.has('cached') || (options.has('check', 'stat', 'numstat', 'summary') && !options.has('apply')))
        return [];
      const listed = diffWrites(input ?? '', cwd, Number(options.values('p')[0] ?? 1));
      return listed.length ? listed : writing(cwd, 'edit', UNNAMED);
    }
    case 'mv':
      return moved(options, cwd);
    case 'rm':
      return options.has('cached') ? [] : writing(cwd, 'remove', options.operands);
    case 'restore':
      if (options.has('staged') && !options.has('worktree')) return [];
      return writing(cwd, 'overwrite', options.operands, { mechanical: true });
    case 'checkout':
      return writing(cwd, 'overwrite', options.separated, { mechanical: true });
    case 'stash':
      return /^(pop|apply)$/.test(options.operands[0] ?? '') ? unnamed : [];
    case 'reset':
      return options.has('hard') ? unnamed : [];
    default:
      return /^(am|cherry-pick|merge|pull|rebase|revert)$/.test(subcommand) ? unnamed : [];
  }
}

function programWrites(run: Run): ReadonlyArray<Write> {
  const { program } = run;
  const git = gitCallOf(run);
  if (git) return gitWrites(git, run.input);
  return [
    ...((Object.hasOwn(FILE_PROGRAMS, program) && FILE_PROGRAMS[program]?.(run)) || []),
    ...(INTERPRETER.test(program) ? scriptWrites(run) : []),
    ...formatterWrites(run),
  ];
}

/** The files that a program would change, as far as its command line tells. Its redirections come first. */
export const writesIn = (invocation: Invocation): ReadonlyArray<Write> => [
  ...invocation.outputs.flatMap(({ path, appends, cwd }) => writing(cwd, appends ? 'edit' : 'overwrite', [path])),
  ...programWrites(invocation),
];

export function writesOf(call: ToolCall, place: Place): ReadonlyArray<Write> {
  switch (call.kind) {
    case 'shell':
      return invocationsIn(call.command, place).flatMap(writesIn);
    case 'patch':
      return patchWrites(call.patch, place.cwd);
    case 'write': {
      const path = call.path.replace(/^~(?=\/)/, (tilde) => place.home ?? tilde);
      return writing(place.cwd, call.creates ? 'create' : 'edit', [path]);
    }
    default:
      return [];
  }
}
