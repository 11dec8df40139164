import { readFileSync } from 'node:fs';
import { attempt } from './errors.ts';
import { host, outputOf } from './host.ts';

interface RunningProcess {
  pid: number;
  /** The id of the parent process and, on Linux, the session id. */
  owners: number[];
  group: number;
  /** The process has exited, and is listed only until its parent collects the exit status. */
  isZombie: boolean;
  /** The CPU time of the process and its ended children, in hundredths of a second. Always 0 outside Linux. */
  ticks: number;
}

export function processTable(): RunningProcess[] {
  if (process.platform !== 'linux') {
    const listing = outputOf('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'stat='], '/', 2000);
    return [...listing.matchAll(/(\d+) +(\d+) +(\d+) +(Z?)/g)].map((row) => {
      const [, pid = 0, parent = 0, group = 0] = row.map(Number);
      return { pid, owners: [parent], group, isZombie: row[4] === 'Z', ticks: 0 };
    });
  }
  return host.namesIn('/proc').flatMap((name) => {
    const stat = /^\d/.test(name) && attempt(() => readFileSync(`/proc/${name}/stat`, 'utf8'));
    if (!stat) return [];
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [, parent = 0, group = 0, session = 0, ...rest] = fields.map(Number);
    const ticks = rest.slice(7, 11).reduce((a, b) => a + b, 0);
    return { pid: Number(name), owners: [parent, session], group, isZombie: fields[0] === 'Z', ticks };
  });
}

/** Lists a process and its descendants. On Linux this includes orphans that are still in a descendant's session. */
export function familyOf(top: number): RunningProcess[] {
  const table = processTable();
  const ended = { pid: top, owners: [], group: top, isZombie: true, ticks: 0 };
  const family = new Set([table.find(({ pid }) => pid === top) ?? ended]);
  for (const member of family) for (const other of table) if (other.owners.includes(member.pid)) family.add(other);
  return [...family];
}
