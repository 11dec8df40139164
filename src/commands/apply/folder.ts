import { join } from 'node:path';
import { upgradedTexts } from '../../model/bundle/access.ts';
import {
  type Bundle,
  type BundleFile,
  collectBundle,
  holdsSettings,
  type LeftBehind,
  OUTSIDE_FOLDER,
} from '../../model/bundle/collect.ts';
import { movesTo, type PathMove, spellingsOf, withMoves } from '../../model/bundle/homes.ts';
import { pathsLeadingOut } from '../../model/bundle/named.ts';
import { settingsFile } from '../../model/bundle/settings.ts';
import { fileKindOf, isConfigKind, isPortable } from '../../model/core/config/files.ts';
import { resolve } from '../../model/core/config/resolve.ts';
import { type ConfigFile, configFile, type Setup, sourceAt } from '../../model/core/config/setup.ts';
import { UsageFailure } from '../../model/core/failure.ts';
import type { Machine } from '../../model/core/machine.ts';
import { counted } from '../../model/core/words.ts';
import { awaitsTrust, loadedHooks } from '../../model/subjects/hooks/index.ts';
import { planDiff } from '../../report/diff.ts';
import { leftBehindLines, omissionsInFile, partName } from '../../report/omissions.ts';
import { homeLoader, isUnsafeLink, MANIFEST, readApplied, readBundleFile, readManifest } from '../../system/bundle.ts';
import { host } from '../../system/host.ts';
import { loadSetup, withFilesReread, withTextFiles } from '../../system/load.ts';
import { readSource } from '../../system/read.ts';
import { canDrawScreens } from '../../system/terminal.ts';
import { formatKey } from '../../toml/keys.ts';
import { notApplied, refusal, refuseMasks } from '../../writers/apply.ts';
import { type Arrival, type ArrivingFile, mergeBundle, pathInHome } from '../../writers/bundle.ts';
import type { Side } from '../../writers/merge/lines.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import { isInteractive, printAside, type Session } from '../shared/session.ts';
import type { ApplyFlags, Incoming } from './index.ts';

function assertUsable(machine: Machine, folder: string, { name, text, outsideAt }: BundleFile): void {
  if (!holdsSettings(name) && name !== 'hooks.json') return;
  const source = settingsFile(join(folder, name), text);
  if (source.fault) throw refusal(source.fault.message, 'Correct that file.', source.path, source.fault.line);
  if (holdsSettings(name)) refuseMasks(source);
  const [stray] = outsideAt ? [] : pathsLeadingOut({ ...source, path: join(machine.codexHome, name) }, machine);
  if (!stray) return;
  const [key, line] = [formatKey(stray.relativeAt), source.doc.lineOf(stray.relativeAt)];
  throw refusal(`${key} leads outside Codex's home.`, 'Name a copy inside the folder instead.', source.path, line);
}

/**
 * Handles files that were exported from outside Codex's home. `apply` writes only inside that home, so it copies them
 * there and rewrites the paths that name them. Nothing is copied if this machine already has every such file,
 * unchanged, at its original path.
 */
function withCopies(machine: Machine, files: readonly BundleFile[]): BundleFile[] {
  const isInPlace = ({ name, text, outsideAt }: BundleFile): boolean =>
    !outsideAt || (host.kindOf(join(machine.codexHome, name)) === 'missing' && readSource(outsideAt).text === text);
  if (files.every(isInPlace)) return files.filter(({ outsideAt }) => !outsideAt);
  const moves = files.flatMap(({ name, outsideAt }): PathMove[] =>
    outsideAt ? [[spellingsOf(machine, name.slice(OUTSIDE_FOLDER.length + 1)), join(machine.codexHome, name)]] : [],
  );
  return files.map((file) => ({ ...file, text: withMoves(file.name, file.text, moves) }));
}

/** Reads the setup in an exported folder, with this machine's paths filled in. Unrelated files there are not read. */
function readBundle(setup: Setup, folder: string, wasAt: string | undefined): Bundle {
  const { machine } = setup;
  const moves = movesTo(machine, wasAt);
  const { files, leftBehind } = collectBundle(machine, folder, host, (name) => {
    const file = join(folder, name);
    if (host.kindOf(file) === 'missing') return undefined;
    if (isUnsafeLink(machine, folder, name))
      throw refusal('It is a link that leads outside the folder, or to a private file.', 'Put the file there.', file);
    const read = readBundleFile(file);
    if (typeof read === 'string' && /\.(toml|rules)$|^hooks\.json$/.test(name))
      throw refusal(`It is part of the setup, and ${read}.`, 'Save it as UTF-8.', file);
    return typeof read === 'object' ? { ...read, text: withMoves(name, read.text, moves) } : read;
  });
  // Require config.toml or the export's manifest. An AGENTS.md is not enough, since any project may have one.
  if (['config.toml', MANIFEST].every((name) => host.kindOf(join(folder, name)) === 'missing'))
    throw refusal('This folder holds no setup.', 'Name one from `codex-setup export --all`, or a TOML file.', folder);
  for (const file of files) assertUsable(machine, folder, file);
  const configs = files.filter((file) => isConfigKind(fileKindOf(setup, pathInHome(setup, file))));
  const upgraded = upgradedTexts(setup, new Map(configs.map((file) => [pathInHome(setup, file), file.text])));
  const settled = files.map((file) => ({ ...file, text: upgraded.get(pathInHome(setup, file)) ?? file.text }));
  return { files: withCopies(machine, settled), leftBehind };
}

const LINKED = "yours is a link that leads outside Codex's home; merge it there by hand";

/** Whether writing a file would follow a link out of Codex's home. Only a config file may be saved through a link. */
function isLinkedAway(setup: Setup, file: ArrivingFile): boolean {
  const { machine } = setup;
  const path = pathInHome(setup, file);
  if (isConfigKind(fileKindOf(setup, path))) return false;
  return isUnsafeLink(machine, machine.codexHome, file.name) || sourceAt(setup, path).isLink === true;
}

const planFor = (setup: Setup, arrival: Arrival): Plan => makePlan(setup, mergeBundle(setup, arrival).changes);

/** Whether merging `file` would change the user's symlinked copy. Also true if that copy cannot be read safely. */
function differsBehindLink(setup: Setup, file: BundleFile): boolean {
  const path = pathInHome(setup, file);
  if (typeof homeLoader(setup.machine)(file.name, path, 'reads') !== 'object') return true;
  return planFor(withFilesReread(setup, [path]), { files: [file], heldBack: [], replace: true }).updates.length > 0;
}

function untrustedHookNotes({ before, after, updates }: Plan): string[] {
  // If a config file changes too, the review of that file already lists each untrusted hook.
  if (updates.some(({ path }) => isConfigKind(fileKindOf(after, path)))) return [];
  const waiting = (setup: Setup): number => loadedHooks(resolve(setup)).filter(awaitsTrust).length;
  const added = waiting(after) - waiting(before);
  return added > 0 ? [`Codex skips ${counted(added, 'new hook')} until you trust each, with /hooks in a session.`] : [];
}

/** Shows a diff of the settings that both the user and the exported folder changed, and asks which version to keep. */
async function askAbout(setup: Setup, arrival: Arrival, conflicts: LeftBehind[]): Promise<Arrival> {
  const mergedAs = (side: Side): Setup => planFor(setup, { ...arrival, answer: () => side }).after;
  const [own, theirs] = [mergedAs('own'), mergedAs('theirs')];
  const paths = [...new Set(conflicts.map(({ file }) => join(setup.machine.codexHome, file)))];
  const updates = paths.map((path) => ({ path, before: sourceAt(own, path).text, after: sourceAt(theirs, path).text }));
  const diff = planDiff(updates, setup.machine);
  printAside(["Both you and the folder changed these. Yours is marked -, and the folder's +.", '', ...diff, '']);
  const { askTicks } = await import('../../prompts/ticks.ts');
  const question = "Where do you want the folder's version? Elsewhere yours stays, or the stricter rule.";
  const ticks = conflicts.map(partName).map((name) => ({ value: name, label: name, isTicked: false }));
  const taken = await askTicks(question, ticks, canDrawScreens());
  return { ...arrival, answer: (conflict) => (taken.includes(partName(conflict)) ? 'theirs' : 'own') };
}

/** Works out how to merge a folder from `export --all` into Codex's home. */
export async function incomingFolder(session: Omit<Session<ApplyFlags>, 'words'>, folder: string): Promise<Incoming> {
  const { machine, flags } = session;
  if (flags.profile !== undefined)
    throw new UsageFailure('A profile cannot take a whole folder.', 'Name a file in it, or leave out --profile.');
  const loaded = loadSetup(machine);
  const { codexHome, id, heldBack } = readManifest(machine, folder);
  const bundle = readBundle(loaded, folder, codexHome);
  const record = readApplied(machine, folder, id);
  const linked = bundle.files.filter((file) => isLinkedAway(loaded, file));
  const files = bundle.files.filter((file) => !linked.includes(file));
  const present = new Set([...bundle.files, ...bundle.leftBehind.values()].map(({ name }) => name));
  const lost = [...(record.files?.keys() ?? [])].flatMap((name) =>
    present.has(name) || !isPortable(name) || isLinkedAway(loaded, { name }) ? [] : { name },
  );
  const paths = [...files, ...lost].map((file) => pathInHome(loaded, file));
  const unread = paths.filter((path) => ['named', 'instructions'].includes(fileKindOf(loaded, path)));
  const setup = withTextFiles(loaded, [...unread, ...record.parts.map(({ path }) => path)]);
  const unasked: Arrival = { files: [...files, ...lost], applied: record.files, heldBack, replace: flags.replace };
  const first = mergeBundle(setup, unasked);
  const asks = first.conflicts.length > 0 && !flags.check && isInteractive(flags);
  const arrival = asks ? await askAbout(setup, unasked, first.conflicts) : unasked;
  const stuck = linked.filter((file) => differsBehindLink(setup, file));
  const configs = files.filter(({ name }) => holdsSettings(name));
  const sourceOf = ({ name, text }: BundleFile): ConfigFile => configFile(join(folder, name), text);
  const skipped: LeftBehind[] = [
    ...[...bundle.leftBehind.values()].map(({ file, reason }) => ({ file, reason })),
    ...stuck.map(({ name }) => ({ file: name, reason: LINKED })),
    ...configs.flatMap((file) => {
      const { path, text } = sourceAt(setup, pathInHome(setup, file));
      return omissionsInFile(file.name, notApplied(sourceOf(file), configFile(path, text), 'bundle'));
    }),
    ...first.kept,
  ];
  return {
    setup,
    target: machine.codexHome,
    sources: new Map(configs.map((file) => [pathInHome(setup, file), sourceOf(file)])),
    changes: (current) => {
      const { changes, applied } = current === setup && !asks ? first : mergeBundle(current, arrival);
      return flags.check ? changes : [...changes, ...record.changesFor(applied)];
    },
    notes: untrustedHookNotes,
    skipped: { json: skipped, lines: leftBehindLines(skipped) },
    unwritable: stuck.map((file) => pathInHome(setup, file)),
    conflicts: asks ? [] : first.conflicts,
  };
}
