import { type Change, inFile } from '../../../core/config/change.ts';
import { isProjectFile } from '../../../core/config/files.ts';
import type { Resolution } from '../../../core/config/resolve.ts';
import { ownFiles } from '../../../core/config/setup.ts';
import type { AccessChoice } from '../../../core/forms/answers.ts';
import { pathsOn, startUpPaths } from '../../../core/machine.ts';
import { hasOwnTemp, writesProject } from '../../../core/sandbox/policy.ts';
import { setVariable, shellLevelEdits } from '../../environment/index.ts';
import { HOSTS_VARIABLES, hasCaches, startUpEdits, startUpTexts, usesStartUpFile } from '../../toolchains/index.ts';
import { hidesSecretVariables } from './env-vars.ts';
import { hidesHome } from './home.ts';
import { ownProgramReadRules } from './home-reads.ts';
import { TICKS, wordsOfTick } from './index.ts';
import { networkIn } from './network.ts';
import { profileIn, ruleChanges, siteOf, type TickSite } from './tick.ts';

/** Installs or removes our shell start-up script and its variables. bash and zsh run it before each command. */
export function startUpChanges(site: TickSite, on: boolean): Change[] {
  const { setup, file, data, given } = site;
  const paths = startUpPaths(setup.machine);
  const isUsedElsewhere = ownFiles(setup).some((other) => other.path !== file && usesStartUpFile(other.doc.data));
  const texts = on ? startUpTexts() : [];
  const hosts = on ? given.access.domains?.allowed : networkIn(site).hosts;
  return [
    ...inFile(file, [
      ...startUpEdits(given, data, on),
      ...shellLevelEdits(data, on || hidesSecretVariables(data)),
      setVariable(HOSTS_VARIABLES.own, hosts?.join() || undefined),
    ]),
    ...ruleChanges(site, on && hidesHome(profileIn(site)) ? ownProgramReadRules(setup) : []),
    ...(on || !isUsedElsewhere ? paths : []).map((path, at): Change => ({ op: 'write', file: path, text: texts[at] })),
  ];
}

/**
 * Installs or removes our shell start-up script when the access options change from `before` to `after`. The script's
 * path is specific to this machine, so it goes in the user's config even if the options are in a project's file.
 */
export function startUpAfter(before: TickSite, after: TickSite, choice: AccessChoice): Change[] {
  const { setup, file, data } = after;
  const ticks = TICKS.filter(({ usesStartUp }) => usesStartUp);
  const isNeededIn = (site: TickSite): boolean => ticks.some((tick) => tick.read(site).length > 0);
  const isAsked = isNeededIn(after) && ticks.some((tick) => wordsOfTick(tick, choice).length > 0);
  if (setup.machine.platform === 'win32') return [];
  if (isProjectFile(setup, file)) {
    const { user, computer, machine } = setup;
    const folder = pathsOn(machine.platform).dirname(computer?.host.realPath(user.path) ?? user.path);
    const canWrite = !user.fault && computer?.host.canWriteIn(folder) !== false;
    return isAsked && canWrite ? startUpChanges(siteOf(setup, user.path), true) : [];
  }
  const isDropped = !isNeededIn(after) && (isNeededIn(before) || choice.clears?.includes('allow'));
  return isAsked || (usesStartUpFile(data) && isDropped) ? startUpChanges(after, !isDropped) : [];
}

/** Whether `--allow caches` or `--allow sockets` is in effect. Both fail without our shell start-up script. */
export function reliesOnStartUp({ merged, access }: Resolution): boolean {
  return usesStartUpFile(merged) && writesProject(access) && (hasCaches(merged) || hasOwnTemp(access));
}
