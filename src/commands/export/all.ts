import { chmodSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type BundleFile, isSkillFile, shownName } from '../../model/bundle/collect.ts';
import { withMarks } from '../../model/bundle/homes.ts';
import type { Message } from '../../model/core/checks/finding.ts';
import type { FileUpdate } from '../../model/core/config/change.ts';
import { isPortable, relativeName } from '../../model/core/config/files.ts';
import { Failure, UsageFailure } from '../../model/core/failure.ts';
import { type Machine, shortPath } from '../../model/core/machine.ts';
import { counted, withItems } from '../../model/core/words.ts';
import { actionOf } from '../../report/diff.ts';
import { dim, good, indented } from '../../report/line.ts';
import { leftBehindLines, removalLines, standInsJson } from '../../report/omissions.ts';
import { riskLines } from '../../report/risks.ts';
import { hashOf, isUnsafeLink, MANIFEST, manifestText, readManifest } from '../../system/bundle.ts';
import { putFile, withSandboxHome } from '../../system/codex/scratch.ts';
import { attempt } from '../../system/errors.ts';
import { host, realTarget } from '../../system/host.ts';
import { readText } from '../../system/read.ts';
import { fileFormOf, saveAll } from '../../system/save/save.ts';
import { incomingFolder } from '../apply/folder.ts';
import { askToGoAhead, print, printAside, printJson, printMessages, type Session } from '../shared/session.ts';
import { prepare } from '../write/prepare.ts';
import { FIX_FIRST } from './clean.ts';
import { portableSetup } from './portable-setup.ts';

/** Throws if the export would write outside its folder, or replace the user's real files with secret-free copies. */
function assertApart(machine: Machine, folder: string, files: readonly BundleFile[]): void {
  const originals = new Set(files.map(({ name, outsideAt }) => realTarget(outsideAt ?? join(machine.codexHome, name))));
  for (const name of [...files.map((file) => file.name), MANIFEST]) {
    const at = { file: join(folder, name) };
    if (originals.has(realTarget(at.file)))
      throw new UsageFailure('Your setup uses this very file.', 'Export to another folder. Nothing was written.', at);
    if (isUnsafeLink(machine, folder, name))
      throw new Failure('It is a link that leads outside the folder.', 'Remove the link. Nothing was written.', at);
  }
}

/** Does a dry run of `apply` on the exported files in an empty temporary home, and returns the blocking errors. */
function refusalsOf(machine: Machine, texts: ReadonlyMap<string, string>): Promise<Message[]> {
  return withSandboxHome(machine, async ({ home, cwd }) => {
    const [folder, codexHome] = [join(home, 'export'), join(home, '.codex')];
    for (const [name, text] of texts) putFile(join(folder, name), text);
    const elsewhere = { ...machine, home, codexHome, realCodexHome: undefined, cwd, namedCwd: cwd };
    const { setup, sources, changes } = await incomingFolder({ machine: elsewhere, flags: { check: true } }, folder);
    const { refusals } = await prepare(setup, { policy: { name: 'imported', sources }, changes });
    const original = (file: string): string =>
      file.replace(folder, () => machine.codexHome).replace(codexHome, () => machine.codexHome);
    return refusals.map(({ place, ...refusal }) => ({ ...refusal, place: place && { file: original(place.file) } }));
  });
}

/** Writes the whole setup to a folder. Deletes the obsolete files of an earlier export, but no other file. */
export async function exportAll(session: Session, typed: string, included: string[]): Promise<number> {
  const { machine, flags } = session;
  const folder = resolve(machine.cwd, typed);
  if (typed === '' || host.kindOf(folder) === 'file')
    throw new UsageFailure('It is not a folder.', 'Name a folder, or a new name.', { file: folder });
  const { files, leftBehind, standIns, heldBack } = portableSetup(machine, included);
  if (files.length === 0)
    throw new Failure('There is no setup to export yet.', '`codex-setup` makes one.', { file: machine.codexHome });
  const texts = new Map(files.map(({ name, text }) => [name, withMarks(text, machine)]));
  assertApart(machine, folder, files);

  const newId = hashOf(`${machine.hostname} ${machine.codexHome}`).slice(0, 16);
  const { files: earlier, id = newId } = readManifest(machine, folder);
  const textOf = (name: string): string | undefined => readText(join(folder, name));
  const isAsExported = (name: string, text = textOf(name)): boolean =>
    text === undefined || hashOf(text) === earlier[name];
  const stale = Object.keys(earlier).filter(
    (name) => !texts.has(name) && isPortable(name) && !isUnsafeLink(machine, folder, name) && isAsExported(name),
  );
  const foreign = [...texts].flatMap(([name, text]) => (isAsExported(name) || textOf(name) === text ? [] : name));
  const manifest = manifestText({
    codexHome: relativeName(machine, machine.home, machine.codexHome),
    files: Object.fromEntries([...texts].map(([name, text]) => [name, hashOf(text)])),
    id,
    heldBack,
  });
  // `apply` does not validate skill files, so its dry run gets only the skill files that another file refers to.
  const named = new Set(files.flatMap(({ name, names }) => (isSkillFile(name) ? [] : names)));
  const tried = [...texts].filter(([name]) => !isSkillFile(name) || named.has(join(machine.codexHome, name)));
  const refusals = await refusalsOf(machine, new Map([...tried, [MANIFEST, manifest]]));
  if (refusals.length > 0) {
    printAside(removalLines(leftBehindLines(leftBehind), []));
    printMessages(machine, refusals);
    throw new Failure('`apply` would refuse this export, so nothing was written.', FIX_FIRST);
  }
  const updates = [...texts, [MANIFEST, manifest] as const, ...stale.map((name) => [name, undefined] as const)]
    .map(([name, after]): FileUpdate => ({ path: join(folder, name), before: textOf(name), after }))
    .filter(({ before, after }) => before !== after);
  if (foreign.length > 0) {
    const risk = withItems('This replaces files that are not as an export left them, with no undo:', foreign);
    printAside(riskLines([risk]));
    if (!flags.yes && !flags.dryRun) await askToGoAhead();
  }
  if (!flags.dryRun) {
    if (!saveAll(updates)) throw new Failure('The folder changed meanwhile.', 'Nothing was written. Try again.');
    for (const { name } of files.filter(({ isExecutable }) => isExecutable))
      attempt(() => chmodSync(join(folder, name), (fileFormOf(join(folder, name)).mode ?? 0o600) | 0o100));
  }

  const where = `${counted(files.length, 'file')} to ${shortPath(machine, folder)}`;
  if (flags.json) {
    printJson({
      changed: updates.length > 0,
      dryRun: flags.dryRun === true,
      folder,
      files: updates.map((update) => ({ path: update.path, action: actionOf(update) })),
      names: [...texts.keys()],
      leftOut: leftBehind,
      variables: standInsJson(standIns),
    });
  } else {
    print([flags.dryRun ? `Dry run: this would export ${where}.` : [good('✔ '), `Exported ${where}.`]]);
    print(indented([...new Set([...texts.keys()].map(shownName)), ...stale.map((name) => [name, dim(' (deleted)')])]));
  }
  printAside(removalLines(leftBehindLines(leftBehind), standIns));
  if (leftBehind.some(({ reason }) => reason.includes('on line')))
    printAside(['If a file holds no secret after all, add --include FILE.']);
  return 0;
}
