import { editToml } from '../../toml/editor.ts';
import type { Edit } from '../../toml/edits.ts';
import { parseToml } from '../../toml/parse.ts';
import { entriesAt, type TomlTable, valueAt } from '../../toml/values.ts';
import { nameIn } from '../config/home-files.ts';
import type { Omission } from '../config/machine-state.ts';
import { givenBy, outsideProjects } from '../config/resolve.ts';
import { configFile, type Setup, withFile } from '../config/setup.ts';
import type { Host } from '../host.ts';
import { type Machine, resolvePath } from '../paths.ts';
import { hasMadeMark, hidesHome } from '../subjects/access/definitions.ts';
import { hiddenHomeRules } from '../subjects/access/hidden-home.ts';
import { madeAnswers } from '../subjects/access/saved-answers.ts';
import { canGuardState, guardRemoval } from '../subjects/access/state-guard.ts';
import { cachesFolder, grantedCaches } from '../subjects/toolchains/caches.ts';
import { type PathMove, spellingOf, spellingsOf } from './homes.ts';

/** Where a config lists what commands can read, if it is our profile that hides the home folder. */
function readableTable(data: TomlTable): string[] | undefined {
  const hidesHome = madeAnswers(data)?.refine.hide?.includes('home');
  return hidesHome ? ['permissions', String(data.default_permissions), 'filesystem'] : undefined;
}

/** The profile that hides the home folder lists each trusted project. Like trust entries, these are not exported. */
export function readableProjects(data: TomlTable, machine: Machine, host: Host): Omission[] {
  const table = readableTable(data);
  return (table ? entriesAt(data, table) : []).flatMap(([spelt, grant]): Omission | [] => {
    const path = resolvePath(machine, machine.home, spelt);
    const isProject = grant === 'read' && host.checkoutOf(path)?.root === path;
    return table && isProject ? { path: [...table, spelt], kind: 'state', reason: "a project of this machine's" } : [];
  });
}

/** Lets the profile that hides the home folder read the local Codex and toolchains, or no command would start. */
export function localReadEdits(setup: Setup, data: TomlTable): Edit[] {
  const table = readableTable(data);
  if (!table) return [];
  return hiddenHomeRules(outsideProjects(setup), false).flatMap(({ path, inRoots }): Edit | [] =>
    inRoots || valueAt(data, [...table, path]) !== undefined
      ? []
      : { op: 'set', path: [...table, path], value: 'read' },
  );
}

/** Sends the caches that an incoming config grants to the folder that they have on this machine. */
export function cachesMoves(setup: Setup, incoming: string): PathMove[] {
  const { machine, user } = setup;
  const grantedBy = (one: Setup): string | undefined => grantedCaches(one, givenBy(one, user.path).access);
  const theirs = grantedBy(withFile(setup, configFile(user.path, incoming)));
  const ours = theirs && (grantedBy(setup) ?? cachesFolder(setup));
  if (!theirs || !ours || ours === theirs) return [];
  const name = nameIn(machine, machine.home, theirs);
  return [[name ? spellingsOf(machine, name) : spellingOf(theirs), ours]];
}

/** An incoming config without the rule for our state, where that would stop commands or is not meant to be. */
export function withFittingGuard(setup: Setup, incoming: string): string {
  if (canGuardState(setup)) return incoming;
  const doc = parseToml(incoming);
  const removals = entriesAt(doc.data, ['permissions']).flatMap(([name, profile]) =>
    hasMadeMark(profile) && !hidesHome(profile) ? guardRemoval(name, profile) : [],
  );
  return editToml(doc, removals).text;
}
