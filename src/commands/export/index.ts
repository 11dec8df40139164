import { join } from 'node:path';
import { collectBundle, SKILL_FOLDERS, shownName } from '../../model/bundle/collect.ts';
import { assertParsed, placeOf } from '../../model/core/config/setup.ts';
import { UsageFailure } from '../../model/core/failure.ts';
import { LEGACY_PROFILES_KEY } from '../../model/core/keys/profiles.ts';
import { type Machine, shortPath } from '../../model/core/machine.ts';
import { counted, listOf } from '../../model/core/words.ts';
import { verbatim } from '../../report/line.ts';
import { linesOf } from '../../report/mask.ts';
import { omissionLines, omissionsJson, removalLines, standInsJson } from '../../report/omissions.ts';
import { homeLoader } from '../../system/bundle.ts';
import { host } from '../../system/host.ts';
import { loadSetup } from '../../system/load.ts';
import { stdout } from '../../system/terminal.ts';
import { namesAt } from '../../toml/values.ts';
import { print, printAside, printJson, printMessages, type Run } from '../shared/session.ts';
import { targetFile } from '../shared/target.ts';
import { FIX_FIRST, portableSettings } from './clean.ts';

/** The names of the setup's files other than the `printed` config. Skills are listed without being read. */
function otherFiles(machine: Machine, printed: string): string[] {
  const { files } = collectBundle(machine, machine.codexHome, host, homeLoader(machine), []);
  const names = files.flatMap(({ name, outsideAt }) =>
    join(machine.codexHome, name) === printed ? [] : outsideAt ? shortPath(machine, outsideAt) : shownName(name),
  );
  const skills = SKILL_FOLDERS.flatMap((top) =>
    host
      .namesIn(join(machine.codexHome, top))
      .flatMap((name) => (name.startsWith('.') ? [] : `${top}/${name}${top === 'skills' ? '/' : ''}`)),
  );
  return [...new Set([...names, ...skills])];
}

export const exportConfig: Run<{ all?: string; include?: string[] }> = async (session) => {
  const { machine, flags } = session;
  if (flags.all !== undefined) return (await import('./all.ts')).exportAll(session, flags.all, flags.include ?? []);
  if (flags.include) throw new UsageFailure('--include goes with --all.', 'Add --all DIR.');
  const file = assertParsed(targetFile(loadSetup(machine), flags));
  const { portable, omissions, standIns, maskedComments } = portableSettings(file);
  const { text } = portable.doc;
  const leftBehind = otherFiles(machine, file.path);
  if (flags.json) {
    const variables = standInsJson(standIns);
    printJson({ file: file.path, text, leftOut: omissionsJson(omissions), maskedComments, variables, leftBehind });
  } else if (stdout.isTerminal) print(linesOf(text.replaceAll('\t', '    ')).map(verbatim));
  // Bypass `print`, which escapes control characters, so that a pipe gets the exact text.
  else stdout.write(text);
  if (file.text === undefined) printAside([`There is no ${shortPath(machine, file.path)} yet.`]);
  printAside(removalLines(omissionLines(omissions), standIns));
  if (maskedComments > 0) printAside([`Masked what looks like a secret in ${counted(maskedComments, 'comment')}.`]);
  if (leftBehind.length > 0)
    printAside([`Left behind: ${listOf(leftBehind)}. \`codex-setup export --all DIR\` takes it all.`]);
  if (namesAt(file.doc.data, [LEGACY_PROFILES_KEY]).length > 0) {
    const message = 'Codex no longer reads [profiles] tables, and `apply` refuses them.';
    const place = placeOf(file, [LEGACY_PROFILES_KEY]);
    printMessages(machine, [{ severity: 'warning', message, remedy: FIX_FIRST, place }]);
  }
  return 0;
};
