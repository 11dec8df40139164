import { stringAt } from '../../toml/values.ts';
import { widenings } from '../access/compare.ts';
import { sandboxModeReach } from '../access/reach.ts';
import { overruling } from '../effect.ts';
import { listOf } from '../words.ts';
import type { Finding } from './finding.ts';
import { at, commentingOut, shown } from './parts.ts';
import type { Check, Subject, View } from './subject.ts';

const OPTIONS = 'sandbox_workspace_write';

function bothSelectors({ file, given }: View): Finding[] {
  const path = ['sandbox_mode'];
  const [mode, profile] = [stringAt(file.doc.data, path), stringAt(file.doc.data, ['default_permissions'])];
  if (mode === undefined || profile === undefined) return [];
  const wider = widenings(sandboxModeReach(mode, given.merged), given.access, given.setup.machine);
  const wins = `default_permissions ${shown([], profile)} wins over sandbox_mode ${shown([], mode)}`;
  const caveat = wider.length > 0 ? `${wins}, and stays: ${listOf(wider)}, as now.` : undefined;
  const fault: Finding = {
    id: 'two-systems',
    impact: wider.length > 0 ? 'unprotected' : 'ignored',
    ...at(file, path),
    message: wider.length > 0 ? `${wins}, so ${listOf(wider)}.` : `${wins}.`,
    remedy: 'Keep only one of the two keys.',
    fixes: [{ ...commentingOut(file, path), caveat }],
  };
  return [fault];
}

/** `--sandbox workspace-write` would still read the table, so it is never taken out. */
function idleOptions({ resolutions }: Subject, { file, given }: View): Finding[] {
  const options = file.doc.data[OPTIONS];
  const isRead = resolutions.some(
    ({ layers, access }) => access.system !== 'default_permissions' && layers.some((layer) => layer.file === file),
  );
  if (options === undefined || isRead) return [];
  const fault: Finding = {
    id: 'two-systems',
    impact: 'ignored',
    ...at(file, [OPTIONS]),
    message: `Codex ignores [${OPTIONS}]: ${overruling(given, [OPTIONS], options)}.`,
    remedy: 'Set the network and extra folders in the permission profile.',
  };
  return [fault];
}

export const checkTwoSystems: Check = (subject) =>
  subject.views.flatMap((view) => [...bothSelectors(view), ...idleOptions(subject, view)]);
