import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, startsWith, stringAt, valueAt } from '../../../toml/values.ts';
import { defineCheck, eachValue, whereMerged } from '../../core/checks/check.ts';
import { type Comparison, judgeKey } from '../../core/config/effect.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { pathsOn, resolvePath, shortPath } from '../../core/machine.ts';
import type { Subject } from '../../core/subject.ts';

const MISSING_MARKETPLACE = defineCheck('missing-marketplace', 'ignored', {
  stage: 'doctor',
  codexDoes: 'Lists no plugin at all when the folder of one marketplace is gone',
  find: whereMerged('marketplaces.*', ({ path, value }, { setup: { machine }, host }) => {
    const source = stringAt(value, ['source']) ?? '';
    const isGone = pathsOn(machine.platform).isAbsolute(source) && host.kindOf(source) === 'missing';
    if (!isGone || valueAt(value, ['source_type']) !== 'local') return;
    const message = `\`codex plugin list\` fails, since the marketplace in ${shortPath(machine, source)} is gone.`;
    return { message, remedy: `Put it back, or remove [${formatKey(path)}].`, restsOn: 'machine' };
  }),
});

const SKILL_STAYS_ON = defineCheck('skill-stays-on', 'ignored', {
  codexDoes:
    "Passes over an entry of `skills.config` that names a folder, has both `name` and `path`, or is a project's",
  find: eachValue(({ file, path, value }, { setup, host }) => {
    if (path.length !== 3 || !startsWith(path, ['skills', 'config']) || valueAt(value, ['enabled']) !== false) return;
    const message = 'Codex does not switch this skill off.';
    if (isProjectFile(setup, file.path)) return { message, remedy: 'Only your own config can. Move the entry there.' };
    const target = stringAt(value, ['path']);
    if (target && valueAt(value, ['name'])) return { message, remedy: 'Give a name or a path, and not both.' };
    const isFolder = target && host.kindOf(resolvePath(setup.machine, setup.machine.codexHome, target)) === 'folder';
    return isFolder ? { message, remedy: 'End the path in /SKILL.md: a folder does not count.' } : undefined;
  }),
});

const SKIPPED_SKILL = defineCheck('skipped-skill', 'ignored', {
  stage: 'doctor',
  codexDoes: 'Skips a `SKILL.md` that is a link, or starts with a byte order mark',
  find({ setup: { machine, project }, host }) {
    const { join } = pathsOn(machine.platform);
    const inProject = ['.agents', '.codex'].map((name) => join(project.root, name));
    const homes = new Set([machine.codexHome, join(machine.home, '.agents'), ...inProject]);
    const skillsIn = (home: string) => host.namesIn(join(home, 'skills')).map((name) => join(home, 'skills', name));
    return [...homes].flatMap(skillsIn).flatMap((folder) => {
      const file = join(folder, 'SKILL.md');
      // Compare in lower case: on macOS and Windows, the real path has the case used on disk, such as `skill.md`.
      const real = host.realPath(file)?.toLowerCase();
      if (real && real !== join(host.realPath(folder) ?? folder, 'SKILL.md').toLowerCase())
        return { file, message: 'Codex skips this skill, as the file is a link.', remedy: 'Link its folder instead.' };
      const message = 'Codex skips this skill, as the file starts with a byte order mark.';
      return host.textOf(file)?.startsWith('\uFEFF') ? { file, message, remedy: 'Save it as plain UTF-8.' } : [];
    });
  },
});

/** Reports a new plugin or app table that has no `enabled` key, since adding the table may switch that entry on. */
const compareApps: Comparison = ({ merged: was }, { merged }) => {
  const areAppsOff = valueAt(was, ['apps', '_default', 'enabled']) === false;
  return ['plugins', ...(areAppsOff ? ['apps'] : [])].flatMap((table) =>
    entriesAt(merged, [table]).flatMap(([name, entry]) =>
      valueAt(was, [table, name]) === undefined && valueAt(entry, ['enabled']) === undefined
        ? judgeKey({ key: [table, name, 'enabled'], before: undefined, after: true })
        : [],
    ),
  );
};

export const APPS: Subject = {
  checks: [MISSING_MARKETPLACE, SKILL_STAYS_ON, SKIPPED_SKILL],
  comparisons: [compareApps],
  effectWords: {
    program: ({ key: [table, name, inner], after }) =>
      table === 'plugins' && inner === 'enabled' && after === true ? `plugin ${name} is switched on` : undefined,
  },
};
