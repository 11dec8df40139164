import { valueAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check, CheckInput } from '../../../checks/input.ts';
import { at, moving } from '../../../checks/parts.ts';
import { isProjectFile } from '../../../config/files.ts';
import type { ConfigFile } from '../../../config/setup.ts';
import { isWithin, pathsOn, shortPath } from '../../../paths.ts';
import { counted } from '../../../words.ts';
import { canBePruned, type TrustEntry, trustEntries } from '../entries.ts';
import { keysFor } from '../lookup.ts';

/** With no fix when the working key has an entry already: that one decides, and this one may say otherwise. */
function neverMatches(file: ConfigFile, { key, reason, workingKey, level }: TrustEntry): Finding {
  const path = ['projects', key];
  const isFree = workingKey !== undefined && valueAt(file.doc.data, ['projects', workingKey]) === undefined;
  return {
    id: 'trust-key',
    impact: 'ignored',
    ...at(file, path),
    message: `This trust entry never matches: ${reason}.`,
    remedy: workingKey
      ? `The key that works is "${workingKey}"${isFree ? '' : ', which has an entry already'}.`
      : 'Each repository needs its real path. `codex-setup trust DIR` writes it.',
    fixes: isFree && level ? [moving(file, path, ['projects', workingKey])] : [],
    restsOn: /link|names a file/.test(reason ?? '') ? 'machine' : undefined,
  };
}

/** Such an entry is right for the folder itself, so it is a warning only to someone in a repository below it. */
function parentFolder({ setup, host, here }: CheckInput, file: ConfigFile, { key }: TrustEntry): Finding | [] {
  const { machine, project } = setup;
  const { join } = pathsOn(machine.platform);
  const isRepository = (folder: string): boolean => host.kindOf(join(folder, '.git')) !== 'missing';
  if (isRepository(key)) return [];
  const lacksEntry = (folder: string): boolean => keysFor(machine.platform, file.doc.data, folder).length === 0;
  const current =
    !here.trust && project.repository && isWithin(machine.platform, key, project.repository)
      ? project.repository
      : undefined;
  const below =
    current ??
    host
      .namesIn(key)
      .map((name) => join(key, name))
      .find((folder) => isRepository(folder) && lacksEntry(folder));
  if (below === undefined) return [];
  return {
    id: 'trust-parent',
    impact: current ? 'ignored' : 'advice',
    ...at(file, ['projects', key]),
    message: `Trust in ${shortPath(machine, key)} does not reach the repositories below it.`,
    remedy: `Each needs its own key, such as "${below}". \`codex-setup trust --scan DIR\` adds them.`,
    restsOn: 'machine',
  };
}

function deadEntries(file: ConfigFile, dead: TrustEntry[]): Finding[] {
  return dead.slice(0, 1).map(({ key }) => ({
    id: 'trust-gone',
    impact: 'advice',
    ...at(file, ['projects', key]),
    message: `${counted(dead.length, 'trust entry names a folder that is', 'trust entries name folders that are')} gone.`,
    remedy: '`codex-setup trust --prune` shows them, and removes them.',
    restsOn: 'machine',
  }));
}

export const checkTrustEntries: Check = (input) =>
  input.views.flatMap(({ file }) => {
    const { setup, host } = input;
    const entries = isProjectFile(setup, file.path) ? [] : trustEntries(file.doc.data, setup.machine, host);
    const each = entries.flatMap((entry) => {
      if (entry.state === 'never-matches') return neverMatches(file, entry);
      return entry.state === 'ok' && entry.level === 'trusted' ? parentFolder(input, file, entry) : [];
    });
    return [...each, ...deadEntries(file, entries.filter(canBePruned))];
  });
