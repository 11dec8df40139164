import { stringAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check, CheckInput, View } from '../../../checks/input.ts';
import { at, commentingOut, shown } from '../../../checks/parts.ts';
import { overruling } from '../../../config/overruled.ts';
import { listEffects } from '../../../effect-words.ts';
import { widenings } from '../compare.ts';
import { sandboxModePolicy } from '../policy.ts';

const OPTIONS = 'sandbox_workspace_write';

function bothSelectors({ file, given }: View): Finding[] {
  const path = ['sandbox_mode'];
  const [mode, profile] = [stringAt(file.doc.data, path), stringAt(file.doc.data, ['default_permissions'])];
  if (mode === undefined || profile === undefined) return [];
  const wider = widenings(sandboxModePolicy(mode, given.merged), given.access, given.setup.machine);
  const wins = `default_permissions ${shown([], profile)} wins over sandbox_mode ${shown([], mode)}`;
  const caveat = wider.length > 0 ? `${wins}, and stays: ${listEffects(wider)}, as now.` : undefined;
  const fault: Finding = {
    id: 'two-systems',
    impact: wider.length > 0 ? 'unprotected' : 'ignored',
    ...at(file, path),
    message: wider.length > 0 ? `${wins}, so ${listEffects(wider)}.` : `${wins}.`,
    remedy: 'Keep only one of the two keys.',
    fixes: [{ ...commentingOut(file, path), caveat }],
  };
  return [fault];
}

/** `--sandbox workspace-write` would still read the table, so it is never taken out. */
function idleOptions({ resolutions }: CheckInput, { file, given }: View): Finding[] {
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

export const checkTwoSystems: Check = (input) =>
  input.views.flatMap((view) => [...bothSelectors(view), ...idleOptions(input, view)]);
