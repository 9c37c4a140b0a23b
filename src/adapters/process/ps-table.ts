import { execFile } from 'node:child_process';
import { LINEAGE } from './environment.ts';
import type { LiveProcess, ProcessTable } from './process-table.ts';

const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'].flatMap((name) => ['-o', `${name}=`]);
const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})(.*)$/;
const MARKS = new RegExp(` ${LINEAGE}=(\\S+)`, 'g');

function parseRow(row: string): LiveProcess[] {
  const [, pid, parent, group, state, start, commandAndEnvironment = ''] = ROW.exec(row) ?? [];
  if (!state || state.startsWith('Z')) return [];
  const started = Date.parse(`${start} UTC`) / 1000;
  const marks = [...commandAndEnvironment.matchAll(MARKS)].at(-1)?.[1]?.split(',') ?? [];
  return [
    { pid: Number(pid), parent: Number(parent), group: Number(group), started, identity: `${pid}-${started}`, marks },
  ];
}

const ps = (selection: ReadonlyArray<string>): Promise<LiveProcess[]> =>
  new Promise((resolve, reject) => {
    const withEnvironment = process.platform === 'darwin' ? '-wwE' : 'wwe';
    const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, maxBuffer: 1 << 28 };
    execFile('/bin/ps', [withEnvironment, ...selection, ...COLUMNS], options, (error, stdout) => {
      // Status 1 says that no process matched.
      if (error && error.code !== 1) reject(error);
      else resolve(stdout.split('\n').flatMap(parseRow));
    });
  });

/** The process table where there is no `/proc`, as on macOS. */
export const psTable = (): ProcessTable => ({
  find: async (pid) => (await ps(['-p', String(pid)]))[0] ?? null,
  list: async (since) => (await ps(['-A'])).filter(({ started }) => started >= since),
});
