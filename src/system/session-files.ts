import { readdirSync, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { type PastQuestion, SessionLog } from '../model/approvals/session-log.ts';
import { inCodexHome, type Machine } from '../model/core/machine.ts';
import type { Sites } from '../model/core/sandbox/grants.ts';
import { attempt } from './errors.ts';

/** The most session data to read in total. Some people have hundreds of gigabytes of Codex session files. */
export const MAX_GIGABYTES = 8;

/** Sessions older than `--days` matter only for declined requests, so we skip them after reading this much in all. */
const MAX_GIGABYTES_WITH_OLDER = 1;

const CHUNK_BYTES = 2 ** 20;
const MAX_LINE_BYTES = 32 * 2 ** 20;
const [NEWLINE, CLOSING_BRACE] = [10, 125];

/** The approval requests found in Codex's session files, and how many recent files were read, damaged or skipped. */
export interface SessionSearch {
  questions: PastQuestion[];
  files: Record<'read' | 'damaged' | 'skipped' | 'overLimit', number>;
}

/** Codex's session files, newest first. */
function sessionFiles(machine: Machine): { path: string; size: number; time: number }[] {
  const below = (folder: string): string[] =>
    (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) =>
      entry.isDirectory() ? below(join(folder, entry.name)) : join(folder, entry.name),
    );
  const paths = ['sessions', 'archived_sessions'].flatMap((name) => below(inCodexHome(machine, name)));
  const files = paths.flatMap((path) => {
    const stats = /\.jsonl(\.\w+)?$/.test(path) ? attempt(() => statSync(path)) : undefined;
    return stats?.isFile() ? { path, size: stats.size, time: stats.mtimeMs } : [];
  });
  return files.sort((a, b) => b.time - a.time);
}

/**
 * Passes each line of a file to `log`, and returns false if any line is damaged. Every chunk reuses `buffer`, and a
 * line that spans chunks is gathered in `pending`, so memory use stays constant.
 */
async function feed(log: SessionLog, file: FileHandle, buffer: Buffer, pending: Buffer): Promise<boolean> {
  let isSound = true;
  let held = 0;
  const take = (line: Buffer): void => {
    try {
      log.read(line);
    } catch {
      isSound = false;
    }
  };
  for (let read = await file.read(buffer); read.bytesRead > 0; read = await file.read(buffer)) {
    const chunk = buffer.subarray(0, read.bytesRead);
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      take(held > 0 ? pending.subarray(0, held + chunk.copy(pending, held, 0, end)) : chunk.subarray(start, end));
      [held, start] = [0, end + 1];
    }
    held += chunk.copy(pending, held, start);
  }
  take(pending.subarray(0, held));
  // A last line with neither a line break nor a closing brace was cut off, so the file counts as damaged.
  return isSound && (held === 0 || pending[held - 1] === CLOSING_BRACE);
}

/** Finds Codex's past approval requests in its session files. An unreadable file is counted and passed over. */
export async function searchSessions(
  sites: Sites,
  since: number,
  onProgress: (done: number, total: number) => void,
): Promise<SessionSearch> {
  const all = sessionFiles(sites.machine);
  const [buffer, pending] = [Buffer.allocUnsafe(CHUNK_BYTES), Buffer.allocUnsafe(MAX_LINE_BYTES)];

  const found = new Map<string, PastQuestion>();
  let bytes = 0;

  const search = async (path: string, size: number, limit: number): Promise<keyof SessionSearch['files']> => {
    if (bytes + size > limit * 2 ** 30) return 'overLimit';
    if (!path.endsWith('.jsonl')) return 'skipped';
    bytes += size;
    const log = new SessionLog(sites);
    const isSound = await open(path)
      .then((file) => feed(log, file, buffer, pending).finally(() => file.close()))
      .catch(() => false);
    // A forked session repeats its parent's requests, and in older Codex the copies have no wait time. So for each
    // request, keep the copy with the longest wait.
    for (const question of log.questions)
      if (question.waitMs >= (found.get(question.id)?.waitMs ?? 0)) found.set(question.id, question);
    return log.isSession ? (isSound ? 'read' : 'damaged') : 'skipped';
  };

  const files = { read: 0, damaged: 0, skipped: 0, overLimit: 0 };
  for (const [index, { path, size, time }] of all.entries()) {
    onProgress(index, all.length);
    if (time >= since) files[await search(path, size, MAX_GIGABYTES)]++;
    else await search(path, size, MAX_GIGABYTES_WITH_OLDER);
  }
  return { questions: [...found.values()], files };
}
