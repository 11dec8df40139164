import { fileExists, intact } from '../../model/setup.ts';
import { canBePruned, type TrustEntry, trustEntries } from '../../model/trust/entries.ts';
import { counted } from '../../model/words.ts';
import { dim, type Line, warn } from '../../report/line.ts';
import { host } from '../../system/host.ts';
import { loadSetup } from '../../system/load.ts';
import { printResult, type Run } from '../session.ts';

type Listed = TrustEntry & { file: string; line?: number; only?: string };

function entryLine({ level, key, state, reason, workingKey, only }: Listed): Line {
  const marks = {
    ok: '',
    gone: warn('  gone'),
    elsewhere: dim(`  not here: ${reason}`),
    'never-matches': warn(`  never matches: ${reason}${workingKey ? `; trust ${workingKey}` : ''}`),
  };
  return [(level ?? 'no level').padEnd(11), key, dim(only ? `  (${only})` : ''), marks[state]];
}

export const listTrust: Run = async (session) => {
  const { machine } = session;
  const { system, user, overlays } = loadSetup(machine);
  const sources = [
    { file: system, only: 'system config' },
    { file: intact(user), only: undefined },
    ...[...overlays].map(([name, file]) => ({ file, only: `with --profile ${name}` })),
  ].filter(({ file }) => fileExists(file));
  const entries = sources.flatMap(({ file, only }): Listed[] =>
    trustEntries(file.doc.data, machine, host).map((entry) => ({
      ...entry,
      file: file.path,
      line: file.doc.lineOf(['projects', entry.key]),
      only,
    })),
  );
  const prunable = entries.filter((entry) => entry.file === user.path && canBePruned(entry)).length;
  printResult(
    session,
    () => ({ projects: entries.map(({ key, level = null, only: _, ...rest }) => ({ path: key, level, ...rest })) }),
    () => [
      ...(entries.length > 0 ? entries.map(entryLine) : ['No folder has a trust entry yet.']),
      ...(prunable > 0
        ? ['', dim(`\`codex-setup trust --prune\` removes ${counted(prunable, 'entry', 'entries')}.`)]
        : []),
    ],
  );
  return 0;
};
