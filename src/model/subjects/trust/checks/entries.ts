import { valueAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check, CheckInput } from '../../../checks/input.ts';
import { at, moving } from '../../../checks/parts.ts';
import { isProjectFile } from '../../../config/files.ts';
import type { ConfigFile } from '../../../config/setup.ts';
import { isWithin, pathsOn, shortPath } from '../../../paths.ts';
import { counted } from '../../../words.ts';
import { canBePruned, type TrustEntry, trustEntries } from '../entries.ts';
import { folderOfKey, keysFor } from '../lookup.ts';

/** With no fix when the working key has an entry already: that one decides, and this one may say otherwise. */
function neverMatches({ setup, host }: CheckInput, file: ConfigFile, entry: TrustEntry): Finding {
  const { key, reason, workingKey, level } = entry;
  const isWellSpelt = pathsOn(setup.machine.platform).resolve('/', key) === key && host.kindOf(key) !== 'missing';
  const isLink = isWellSpelt && host.realPath(key) !== key;
  const path = ['projects', key];
  const isFree = workingKey !== undefined && valueAt(file.doc.data, ['projects', workingKey]) === undefined;
  return {
    id: 'trust-key',
    impact: 'ignored',
    ...at(file, path),
    message: `This trust entry ${isLink ? 'matches only when a client passes that very path' : 'never matches'}: ${reason}.`,
    remedy: workingKey
      ? `The key that works is "${workingKey}"${isFree ? '' : ', which has an entry already'}.`
      : 'Each repository needs its real path. `codex-setup trust DIR` writes it.',
    fixes: isFree && level ? [moving(file, path, ['projects', workingKey])] : [],
    restsOn: isWellSpelt ? 'machine' : undefined,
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

/** Codex keeps some folders under two keys, such as `\\?\D:\App` and `d:\app`, and does not always ask the same one. */
function contradictions({ setup: { machine } }: CheckInput, file: ConfigFile, entries: TrustEntry[]): Finding[] {
  const first = new Map<string, TrustEntry>();
  return entries.flatMap((entry): Finding | [] => {
    if (!entry.level || entry.state === 'never-matches') return [];
    const folder = folderOfKey(machine.platform, entry.key);
    const other = first.get(folder) ?? entry;
    first.set(folder, other);
    if (other.level === entry.level) return [];
    return {
      id: 'trust-conflict',
      impact: 'ignored',
      ...at(file, ['projects', entry.key]),
      message: `This entry says "${entry.level}", and "${other.key}" says "${other.level}" of the same folder.`,
      remedy: 'Run `codex-setup trust` or `codex-setup untrust` in that folder, which sets both.',
    };
  });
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
      if (entry.state === 'never-matches') return neverMatches(input, file, entry);
      return entry.state === 'ok' && entry.level === 'trusted' ? parentFolder(input, file, entry) : [];
    });
    return [...contradictions(input, file, entries), ...each, ...deadEntries(file, entries.filter(canBePruned))];
  });
