import type { Edit } from '../../toml/edits.ts';
import { entriesAt, type TomlTable } from '../../toml/values.ts';
import { editToml } from '../../toml/write/editor.ts';
import type { Omission } from '../core/config/codex-state.ts';
import { outsideProjects } from '../core/config/resolve.ts';
import { configFile, fileAt, missingFile, type Setup, withFile } from '../core/config/setup.ts';
import { type Host, type Machine, resolvePath } from '../core/machine.ts';
import { readableTable, upgradeChanges } from '../subjects/access/index.ts';

/** Finds the settings that grant read access to this machine's git projects. An export leaves those settings out. */
export function readableProjects(data: TomlTable, machine: Machine, host: Host): Omission[] {
  const table = readableTable(data);
  return (table ? entriesAt(data, table) : []).flatMap(([spelt, grant]): Omission | [] => {
    const path = resolvePath(machine, machine.home, spelt);
    const isProject = grant === 'read' && host.checkoutOf(path)?.root === path;
    return table && isProject ? { path: [...table, spelt], kind: 'state', reason: "a project of this machine's" } : [];
  });
}

/** Updates the access settings in configs that codex-setup 0.2.0 exported. Those may name an obsolete cache folder. */
export function upgradedTexts(setup: Setup, texts: ReadonlyMap<string, string>): Map<string, string> {
  const alone: Setup = { ...outsideProjects(setup), user: missingFile(setup.user.path), overlays: new Map() };
  const incoming = [...texts].reduce((last, [path, text]) => withFile(last, configFile(path, text)), alone);
  const changes = upgradeChanges(incoming).filter((change) => change.op !== 'write');
  const editsOf = (path: string): Edit[] => changes.filter(({ file }) => file === path);
  return new Map([...texts.keys()].map((path) => [path, editToml(fileAt(incoming, path).doc, editsOf(path)).text]));
}
