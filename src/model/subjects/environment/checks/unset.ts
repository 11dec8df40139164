import type { Finding } from '../../../checks/finding.ts';
import type { CheckInput } from '../../../checks/input.ts';
import { pathsOn } from '../../../paths.ts';

/**
 * The words for a variable that Codex needs and would not find, here or in the `.env` of its home. `outcome` is the
 * clause for what then happens. It is only a warning: Codex may be started from a shell that has it.
 */
export function lacksVariable(
  { setup: { machine }, host }: CheckInput,
  name: string | undefined,
  outcome: string,
): Pick<Finding, 'id' | 'impact' | 'message' | 'remedy' | 'restsOn' | 'cause'> | undefined {
  if (name === undefined || !/^[A-Za-z_]\w*$/.test(name) || host.hasVariable(name)) return undefined;
  const saved = host.textOf(pathsOn(machine.platform).join(machine.codexHome, '.env')) ?? '';
  if (new RegExp(`^\\s*(export\\s+)?${name}\\s*=`, 'm').test(saved)) return undefined;
  return {
    id: 'unset-variable',
    impact: 'ignored',
    message: `${outcome}: the variable ${name} is not set in this shell.`,
    remedy: 'Set it where you start Codex.',
    restsOn: 'machine',
    cause: name,
  };
}
