/** One file's part of a diff. */
export interface FilePatch {
  readonly diff: string;
  /** If not, only its header is here. */
  readonly whole: boolean;
}

/** As many whole files as fit. One huge file, such as a lockfile, does not keep out those after it. */
export function patchesIn(diff: string, maxChars: number): ReadonlyArray<FilePatch> {
  let room = maxChars;
  return (diff ? diff.split(/(?<=\n)(?=diff --git )/) : []).map((part) => {
    const hunks = part.indexOf('\n@@');
    if (hunks >= 0 && part.length > room) return { diff: part.slice(0, hunks + 1), whole: false };
    room -= part.length;
    return { diff: part, whole: true };
  });
}
