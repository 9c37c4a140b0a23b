/** A process that is still running. Zombies are left out: they do nothing and cannot be ended. */
export interface LiveProcess {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** When it started, in the table's own unit. */
  readonly started: number;
  /** Differs between two processes that had the same pid. Made of letters, digits and dashes. */
  readonly identity: string;
  /** The runs that it descends from, as far as its environment tells. */
  readonly marks: ReadonlyArray<string>;
}

export interface ProcessTable {
  readonly find: (pid: number) => Promise<LiveProcess | null>;
  /** Every process that started at `since` or later. */
  readonly list: (since: number) => Promise<ReadonlyArray<LiveProcess>>;
}
