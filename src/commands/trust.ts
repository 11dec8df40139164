import { UsageFailure } from '../model/failure.ts';
import type { Run } from './session.ts';

/** Each job is loaded on its own, so that listing does not pay for the write path. */
export const trust: Run<{ list?: boolean; prune?: boolean; scan?: boolean }> = async (session, folders) => {
  const { list, prune, scan } = session.flags;
  if ((list || prune) && folders.length > 0) {
    throw new UsageFailure(`--${list ? 'list' : 'prune'} takes no folder.`, 'It goes through every entry.');
  }
  if (list) return (await import('./trust/list.ts')).listTrust(session, []);
  if (prune) return (await import('./trust/prune.ts')).pruneTrust(session, []);
  if (scan) return (await import('./trust/scan.ts')).scanTrust(session, folders);
  return (await import('./trust/add.ts')).addTrust(session, folders);
};
