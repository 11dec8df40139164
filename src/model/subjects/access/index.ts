import type { Subject } from '../../core/subject.ts';
import { ACCESS_WORDS, compareAccess, compareIdleAccess } from './compare.ts';
import { DENIAL_CHECKS } from './denial-checks.ts';
import { NETWORK_CHECKS } from './network-checks.ts';
import { PATH_CHECKS } from './path-checks.ts';
import { rivalEdits } from './selection.ts';
import { SELECTION_CHECKS } from './selection-checks.ts';
import { UPGRADE_CHECKS } from './upgrade.ts';

export { accessChanges, addedCosts, followedBy, namesEnvFiles, planAccess, systemFor } from './choice.ts';
export { accessValuesOf, isAccessKey, lostDenials, widenings } from './compare.ts';
export { checkRealFiles, denialObstacle, filesConcerned, madeReadOnly, UNWORKABLE_DENIAL } from './denial-checks.ts';
export { accessRows, accessSummary, denialCost, describePolicy, nameRules, policyRows } from './describe.ts';
export { cannotReadServer, rulesUncovering, stillReadingHome } from './path-checks.ts';
export { askAccess } from './questions.ts';
export { accessAlone, grantsOnFiles, plainWorkspace, sandboxCall, sandboxTestLine } from './sandbox-trial.ts';
export {
  defaultWindowsSandbox,
  profileBase,
  visibleProfiles,
  windowsSandboxEdits,
} from './selection.ts';
export { COMMIT_TICK } from './ticks/commit.ts';
export { asTyped, deniedPaths } from './ticks/denied.ts';
export { isEnvFile } from './ticks/env-files.ts';
export { hidesSecretVariables } from './ticks/env-vars.ts';
export { readableChanges, readableTable } from './ticks/home.ts';
export { HOSTS_TICK, hostName, isLoopback } from './ticks/hosts.ts';
export { NONE, TICKS, tickIds, wordsAt } from './ticks/index.ts';
export { PROJECT_EDIT } from './ticks/made-profile.ts';
export { socketEdits } from './ticks/sockets.ts';
export { reliesOnStartUp } from './ticks/start-up.ts';
export { ruleKey, siteOf, type Tick } from './ticks/tick.ts';
export { localTickChanges, upgradeChanges } from './upgrade.ts';

export const ACCESS: Subject = {
  checks: [...UPGRADE_CHECKS, ...NETWORK_CHECKS, ...PATH_CHECKS, ...SELECTION_CHECKS, ...DENIAL_CHECKS],
  comparisons: [compareAccess, compareIdleAccess],
  effectWords: ACCESS_WORDS,
  mergeEdits: rivalEdits,
};
