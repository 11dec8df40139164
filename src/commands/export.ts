import { machineStateIn, type Omission } from '../model/config/machine-state.ts';
import { assertParsed, type ConfigFile, placeOf } from '../model/config/setup.ts';
import { shortPath } from '../model/paths.ts';
import type { Message } from '../model/review.ts';
import { secretsIn } from '../model/secrets/mask.ts';
import { type StandIn, standInsFor } from '../model/secrets/stand-ins.ts';
import { counted } from '../model/words.ts';
import { type Line, verbatim } from '../report/line.ts';
import { linesOf, maskComments } from '../report/mask.ts';
import { omissionLines, omissionsJson, standInLines, standInsJson } from '../report/omissions.ts';
import { loadSetup } from '../system/load.ts';
import { parseToml } from '../toml/parse.ts';
import { entriesAt } from '../toml/values.ts';
import { without, withoutSecrets } from '../writers/portable.ts';
import { printAside, printMessages, printResult, type Run } from './session.ts';
import { targetFile } from './target.ts';

interface Exported {
  text: string;
  omissions: Omission[];
  standIns: StandIn[];
  maskedComments: number;
}

/** Comments are masked while the secrets are still there, since the key beside a comment says what it holds. */
function exported({ doc }: ConfigFile): Exported {
  const state = machineStateIn(doc.data);
  const settings = without(doc, state);
  const known = [
    ...secretsIn(settings.data).map(({ text }) => text),
    ...standInsFor(settings.data).map(({ secret }) => secret),
  ];
  const masked = parseToml(maskComments(settings.text, known));
  const { portable, standIns, omissions } = withoutSecrets(masked);
  const originals = new Set(settings.syntax.comments.map(({ value }) => value));
  const maskedComments = portable.syntax.comments.filter(({ value }) => !originals.has(value)).length;
  return { text: portable.text, omissions: [...state, ...omissions], standIns, maskedComments };
}

function remarks({ omissions, standIns, maskedComments }: Exported): Line[] {
  return [
    ...(omissions.length > 0 ? ['Left out:', ...omissionLines(omissions)] : []),
    ...(standIns.length > 0 ? ['Set these variables wherever the export is used:', ...standInLines(standIns)] : []),
    ...(maskedComments > 0 ? [`Masked what looks like a secret in ${counted(maskedComments, 'comment')}.`] : []),
  ];
}

/** Codex loads a file with `[profiles]` tables, so nothing else may have pointed them out. */
function legacyWarning(file: ConfigFile): Message[] {
  if (entriesAt(file.doc.data, ['profiles']).length === 0) return [];
  const message = 'Codex no longer reads [profiles] tables, and `apply` refuses them.';
  const remedy = 'Run `codex-setup doctor --fix`, then export again.';
  return [{ severity: 'warning', message, remedy, place: placeOf(file, ['profiles']) }];
}

export const exportConfig: Run = async (session) => {
  const { machine, flags } = session;
  const file = assertParsed(targetFile(loadSetup(machine), flags));
  const result = exported(file);
  const { text, omissions, standIns, maskedComments } = result;
  // A pipe gets the exact text; a terminal gets control characters as escapes.
  if (flags.json || process.stdout.isTTY) {
    printResult(
      session,
      () => ({
        file: file.path,
        text,
        leftOut: omissionsJson(omissions),
        maskedComments,
        variables: standInsJson(standIns),
      }),
      () => linesOf(text.replaceAll('\t', '    ')).map(verbatim),
    );
  } else process.stdout.write(text);
  printAside(file.text === undefined ? [`There is no ${shortPath(machine, file.path)} yet.`] : remarks(result));
  printMessages(machine, legacyWarning(file));
  return 0;
};
