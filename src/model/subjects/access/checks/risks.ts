import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { launchCommand, type Resolution } from '../../../config/resolve.ts';
import { shortPath } from '../../../paths.ts';
import { grantAt } from '../grants.ts';

function riskOf(resolution: Resolution, project: string): Pick<Finding, 'id' | 'message' | 'remedy'> | undefined {
  const { access, approval, profile, setup } = resolution;
  const { machine } = setup;
  const launch = `\`${launchCommand(profile)}\``;
  if (!access.sandboxed) {
    const message = `${launch} runs any command with no sandbox${approval.policy === 'never' ? ', and never asks' : ''}.`;
    return { id: 'full-access', message, remedy: 'Keep that for a container, or choose --permissions workspace.' };
  }
  const sites = { machine, project, tmpdir: undefined };
  const open = [machine.home, machine.codexHome].find(
    (folder) =>
      grantAt({ ...access, rules: access.rules.filter(({ path }) => path !== ':slash_tmp') }, folder, sites) ===
      'write',
  );
  if (open === undefined) return undefined;
  const what =
    open === machine.home
      ? 'your whole home folder, shell start-up files included'
      : `${shortPath(machine, open)}, and so to its own limits`;
  return {
    id: 'writable-home',
    message: `${launch} lets commands write to ${what}.`,
    remedy: 'Grant only the folders that the work needs, and start Codex in a project.',
  };
}

/** What works as written, and permits more than its owner may expect. A profile that inherits it is not named again. */
export const checkAccessRisks: Check = ({ setup, here, resolutions }) =>
  [here, ...resolutions].flatMap((resolution): Finding | [] => {
    // Outside a project, a made-up folder stands for the one that Codex will be started in.
    const risk = riskOf(resolution, resolution.setup.project.cwd || '/project/project');
    const { file = setup.user.path, line, key = 'sandbox_mode' } = resolution.access.selections[0] ?? {};
    return risk ? { ...risk, impact: 'advice', isRisk: true, file, line, path: [key] } : [];
  });
