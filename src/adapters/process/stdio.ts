import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';

/*
 * What Node calls a pipe to a child is a socket, and Linux cannot open a socket by name. A child would fail at
 * `> /dev/stderr` or `cat /dev/stdin`, and bash would take itself for a remote shell and read `.bashrc`.
 */

/** Starting `mkfifo` costs as much as a short run, so one start serves several. */
const PIPES_PER_BATCH = 16;

export interface Pipe {
  readonly readEnd: number;
  readonly writeEnd: number;
}

const spare: Pipe[] = [];

/** What `open` opens in the folder outlives it, without a name. */
function inScratchFolder<A>(open: (folder: string) => A): A {
  const folder = mkdtempSync(path.join(tmpdir(), 'assay-stdio-'));
  try {
    return open(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function makePipes(folder: string): void {
  const files = Array.from({ length: PIPES_PER_BATCH }, (_, index) => path.join(folder, String(index)));
  execFileSync('mkfifo', files, { stdio: 'pipe' });
  for (const file of files) {
    spare.push({
      readEnd: openSync(file, constants.O_RDONLY | constants.O_NONBLOCK),
      writeEnd: openSync(file, constants.O_WRONLY),
    });
  }
}

/** A real pipe, which the caller must close, or `null` on a system where Node's sockets do as well. */
export function openPipe(): Pipe | null {
  if (process.platform === 'linux' && spare.length === 0) inScratchFolder(makePipes);
  return spare.pop() ?? null;
}

/** A file descriptor that reads as the text. Unlike a pipe, it needs no writer, so a child is free to ignore it. */
export function openInput(text: string | undefined): number {
  if (!text) return openSync('/dev/null', 'r');
  return inScratchFolder((folder) => {
    const file = path.join(folder, 'input');
    writeFileSync(file, text);
    return openSync(file, 'r');
  });
}
