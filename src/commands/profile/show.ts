import { launchCommand, resolve } from '../../model/config/resolve.ts';
import { assertParsed } from '../../model/config/setup.ts';
import { shortPath } from '../../model/paths.ts';
import { maskValue } from '../../model/secrets/mask.ts';
import { describePolicy } from '../../model/subjects/access/describe.ts';
import { existingOverlay } from '../../model/subjects/profiles/names.ts';
import { bold, indented } from '../../report/line.ts';
import { maskedLines } from '../../report/mask.ts';
import { outcomeLines } from '../../report/outcome.ts';
import { loadSetup } from '../../system/load.ts';
import { printResult, type Run } from '../session.ts';

export const show: Run = async (session, [name = '']) => {
  const { machine } = session;
  const setup = loadSetup(machine, name);
  const { path, doc } = assertParsed(existingOverlay(setup.overlays, name));
  const resolution = resolve(setup, name);
  const { model = null, effort = null, approval, access } = resolution;
  printResult(
    session,
    () => ({
      name,
      file: path,
      settings: maskValue([], doc.data),
      model,
      effort,
      approval: approval.policy,
      access: access.name,
      summary: describePolicy(access, machine),
    }),
    () => [
      bold(shortPath(machine, path)),
      ...indented(maskedLines(doc.text)),
      '',
      bold(`\`${launchCommand(name)}\` here`),
      ...indented(outcomeLines(resolution)),
    ],
  );
  return 0;
};
