import { type Resolution, resolveAll } from '../../model/config/resolve.ts';
import { assertParsed, type ConfigFile } from '../../model/config/setup.ts';
import { describePolicy } from '../../model/subjects/access/describe.ts';
import { policyName } from '../../model/subjects/approval/policy.ts';
import { isProfileName } from '../../model/subjects/profiles/names.ts';
import { bad, bold, dim, type Span, table } from '../../report/line.ts';
import { loadSetup } from '../../system/load.ts';
import { printResult, type Run } from '../session.ts';

function fileOf({ setup, profile }: Resolution): ConfigFile {
  return (profile !== undefined && setup.overlays.get(profile)) || setup.user;
}

function problemWith(resolution: Resolution): string | undefined {
  const { fault } = fileOf(resolution);
  if (fault) return `${fault.line === undefined ? '' : `line ${fault.line}: `}${fault.message}`;
  return isProfileName(resolution.profile ?? 'none') ? undefined : 'Codex cannot select a profile with this name';
}

function row(resolution: Resolution): Span[] {
  const { profile = '(none)', model, effort, approval, access } = resolution;
  const problem = problemWith(resolution);
  if (problem) return [profile, bad(problem)];
  const network = access.sandboxed && access.network ? (access.domains ? ' + some hosts' : ' + network') : '';
  return [
    profile,
    model ?? dim('default'),
    effort ?? dim('default'),
    policyName(approval.policy),
    access.name + network,
  ];
}

export const list: Run = async (session) => {
  const setup = loadSetup(session.machine);
  assertParsed(setup.user);
  const resolutions = resolveAll(setup);
  const json = (resolution: Resolution): object => ({
    name: resolution.profile,
    file: fileOf(resolution).path,
    model: resolution.model ?? null,
    effort: resolution.effort ?? null,
    approval: resolution.approval.policy,
    access: resolution.access.name,
    summary: describePolicy(resolution.access, session.machine),
    problem: problemWith(resolution),
  });
  printResult(
    session,
    () => ({ profiles: resolutions.slice(1).map(json) }),
    () =>
      setup.overlays.size === 0
        ? ['No profiles yet. `codex-setup profile add deep_review` makes one.']
        : table([['Profile', 'Model', 'Effort', 'Approvals', 'Access'].map(bold), ...resolutions.map(row)]),
  );
  return 0;
};
