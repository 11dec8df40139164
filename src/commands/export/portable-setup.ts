import {
  type BundleFile,
  type BundleLoader,
  collectBundle,
  holdsSettings,
  type LeftBehind,
  OUTSIDE_FOLDER,
  shownName,
  whyPrivate,
} from '../../model/bundle/collect.ts';
import { secretLinesOf } from '../../model/bundle/secrets.ts';
import { dataWithout, settingsFile } from '../../model/bundle/settings.ts';
import { isPortable, isScript } from '../../model/core/config/files.ts';
import { assertParsed, type Setup, type SourceFile, sourceAt } from '../../model/core/config/setup.ts';
import { inCodexHome, type Machine, resolvePath, shortPath } from '../../model/core/machine.ts';
import { isRealSecret } from '../../model/core/secrets/mask.ts';
import { machineStateIn } from '../../model/engine/machine-state.ts';
import { parseRules, patternOf, type Rule } from '../../model/subjects/rules/index.ts';
import { omissionsInFile } from '../../report/omissions.ts';
import { homeLoader, NOT_TEXT } from '../../system/bundle.ts';
import { host } from '../../system/host.ts';
import { loadSetup } from '../../system/load.ts';
import { refusal } from '../../writers/apply.ts';
import { cleanSettings, knownSecrets, type Lost, needs } from './clean.ts';

/** Whether a file need not be exported, since the next machine makes its own: Codex's state, a log or a binary. */
function isReplaceable({ name, reason }: LeftBehind & { name: string }): boolean {
  if (name.startsWith(`${OUTSIDE_FOLDER}/`) && reason === NOT_TEXT && name.includes('/bin/')) return true;
  return !isPortable(name.replace(/\/.*/, '')) || /\.(log|jsonl|lock|pid|db|sqlite3?)$/.test(name);
}

/**
 * The patterns of a file's allow rules, or of its ask and forbid rules if `allowed` is false. A file that is broken or
 * computes its rules could match any command. It yields one empty pattern, which matches everything.
 */
function patternsIn(file: SourceFile, allowed: boolean): Rule['pattern'][] {
  const { rules, computed } = parseRules(file);
  const patterns = rules.flatMap(({ decision, pattern }) => ((decision === 'allow') === allowed ? [pattern] : []));
  return file.fault || computed.length > 0 ? [[]] : patterns;
}

/** Whether the rules file `other` restricts a command or host that the rules file `file` may allow. */
function isLimitedBy(file: SourceFile, other: SourceFile): boolean {
  const pinned = [...(other.text ?? '').matchAll(/^host_executable\([^"']*["']([^"']+)/gm)];
  const limits = [...patternsIn(other, false), ...pinned.map(([, program = '']) => patternOf([program]))];
  const isLimited = (allow: Rule['pattern']): boolean =>
    limits.some((limit) => allow.every((words, index) => limit[index]?.some((word) => words.includes(word)) ?? true));
  const deniesHost = parseRules(other).hosts.some(({ decision }) => decision !== 'allow');
  return !other.isLink && ((deniesHost && parseRules(file).hosts.length > 0) || patternsIn(file, true).some(isLimited));
}

/** Finds a file that `file` depends on but that was left out of the export. `lost` holds all left-out files. */
function missingFor(setup: Setup, file: BundleFile, lost: Lost): LeftBehind | undefined {
  const { name, text, names } = file;
  if (name.startsWith('rules/')) {
    const limits = (path: string): boolean =>
      path.endsWith('.rules') && isLimitedBy({ path: name, text }, sourceAt(setup, path));
    return [...lost].find(([path]) => limits(path))?.[1];
  }
  const skill = name.startsWith('skills/') ? [inCodexHome(setup.machine, shownName(name), 'SKILL.md')] : [];
  const needed = isScript(name, text) ? names : skill.length > 0 ? names.filter((path) => isScript(path)) : [];
  return [...needed, ...skill].map((path) => lost.get(path)).find(Boolean);
}

/** Collects the files to export. If a file is left out, everything that depends on it is left out too. */
export function portableSetup(machine: Machine, included: readonly string[]) {
  const setup = loadSetup(machine);
  const known = [setup.user, ...setup.overlays.values()]
    .map(assertParsed)
    .flatMap(({ doc }) => knownSecrets(dataWithout(doc.data, machineStateIn(doc.data))))
    .filter((text) => isRealSecret({ path: [], text }));
  const vouched = included.map((file) => {
    const places = [machine.codexHome, machine.cwd].map((base) => resolvePath(machine, base, file));
    const path = places.find((place) => host.kindOf(place) === 'file');
    if (path === undefined) throw refusal('There is no such file.', 'Name it as `export` lists it.', file);
    return path;
  });
  // Cache the slow search for secrets, since all files are collected again each time one is left out.
  const secretsByName = new Map<string, number[]>();
  const read: BundleLoader = (name, path, use) => {
    const file = homeLoader(machine)(name, path, use);
    if (typeof file !== 'object' || holdsSettings(name) || vouched.includes(path)) return file;
    const lines = secretsByName.get(name) ?? secretLinesOf(name, file.text, known);
    secretsByName.set(name, lines);
    const secrets = `holds a secret on line ${lines.slice(0, 5).join(', ')}`;
    return whyPrivate(name, file.text, use) ?? (lines.length > 0 ? secrets : file);
  };
  const lost: Lost = new Map();
  for (;;) {
    const settings = new Map<string, Exclude<ReturnType<typeof cleanSettings>, string>>();
    const { files, leftBehind } = collectBundle(machine, machine.codexHome, host, (name, path, use) => {
      const file = lost.get(path)?.reason ?? read(name, path, use);
      if (typeof file !== 'object' || !(holdsSettings(name) || name === 'hooks.json')) return file;
      const inherited = settings.get('config.toml')?.omissions ?? [];
      const cleaned = cleanSettings(machine, name, assertParsed(settingsFile(path, file.text)), lost, inherited);
      if (typeof cleaned === 'string') return cleaned;
      settings.set(name, cleaned);
      return { ...file, text: cleaned.text };
    });
    const count = lost.size;
    for (const [path, left] of leftBehind) if (!isReplaceable(left)) lost.set(path, left);
    for (const file of files) {
      const { name, outsideAt } = file;
      const path = outsideAt ?? inCodexHome(machine, name);
      const missing = vouched.includes(path) ? undefined : missingFor(setup, file, lost);
      if (missing)
        lost.set(path, { name, file: outsideAt ? shortPath(machine, path) : name, reason: needs(missing.file) });
    }
    if (lost.size > count) continue;
    const left = [...new Map([...lost, ...leftBehind]).values()];
    const hasSharedSkills = host.namesIn(resolvePath(machine, machine.home, '.agents/skills')).length > 0;
    return {
      files,
      standIns: [...settings.values()].flatMap(({ standIns }) => standIns),
      heldBack: [...left.map(({ name }) => name), ...[...settings.values()].flatMap(({ heldBack }) => heldBack)],
      leftBehind: [
        ...[...settings].flatMap(([name, { omissions }]) => omissionsInFile(name, omissions)),
        ...left.map(({ file, reason }): LeftBehind => ({ file, reason })),
        ...(hasSharedSkills ? [{ file: '~/.agents/skills/', reason: "it is outside Codex's home" }] : []),
      ],
    };
  }
}
