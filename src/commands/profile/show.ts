import { describeReach } from '../../model/access/describe.ts';
import { shortPath } from '../../model/paths.ts';
import { existingOverlay } from '../../model/profiles.ts';
import { launchCommand, resolve } from '../../model/resolve.ts';
import { maskValue } from '../../model/secrets.ts';
import { intact } from '../../model/setup.ts';
import { bold, indented } from '../../report/line.ts';
import { maskedLines } from '../../report/mask.ts';
import { outcomeLines } from '../../report/outcome.ts';
import { loadSetup } from '../../system/load.ts';
import { printResult, type Run } from '../session.ts';

export const show: Run = async (session, [name = '']) => {
  const { machine } = session;
  const setup = loadSetup(machine, name);
  const { path, doc } = intact(existingOverlay(setup.overlays, name));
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
      summary: describeReach(access, machine),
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
