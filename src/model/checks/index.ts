import type { Catalog } from '../catalog.ts';
import type { Host } from '../host.ts';
import type { Setup } from '../setup.ts';
import { checkValues } from './bad-value.ts';
import { checkBarredKeys } from './barred-keys.ts';
import { checkDomains } from './domains.ts';
import { checkDroppedDenials } from './dropped-denials.ts';
import { checkEnvironmentFilters } from './environment-filters.ts';
import { checkEscapedPaths } from './escaped-path.ts';
import { checkFeatures } from './features.ts';
import type { Finding } from './finding.ts';
import { checkHalfMeasures } from './half-measures.ts';
import { checkHookEvents } from './hook-events.ts';
import { checkLegacyProfiles } from './legacy-profiles.ts';
import { checkLiteralSecrets } from './literal-secrets.ts';
import { checkMcpServers } from './mcp-servers.ts';
import { checkMisplacedKeys } from './misplaced-key.ts';
import { checkMissingFiles } from './missing-file.ts';
import { checkMissingKeys } from './missing-key.ts';
import { checkMissingPrograms } from './missing-programs.ts';
import { checkModels } from './models.ts';
import { checkOverlayNames } from './overlay-names.ts';
import { checkPermissionProfiles } from './permission-profiles.ts';
import { checkPermissionRules } from './permission-rules.ts';
import { checkProjectLayers } from './project-layers.ts';
import { checkProviders } from './providers.ts';
import { checkRenamedKeys } from './renamed-key.ts';
import { checkRetiredApproval } from './retired-approval.ts';
import { settle } from './settle.ts';
import { type Check, subjectOf } from './subject.ts';
import { checkSyntax } from './syntax.ts';
import { checkTrustEntries } from './trust-entries.ts';
import { checkTwoSystems } from './two-systems.ts';
import { checkUnknownKeys } from './unknown-key.ts';
import { checkVariables } from './variables.ts';

/** Run on every write. A key gets one finding, so a check that knows the cause comes before a general one. */
const CHECKS: readonly Check[] = [
  checkSyntax,
  checkBarredKeys,
  checkLegacyProfiles,
  checkRetiredApproval,
  checkMisplacedKeys,
  checkRenamedKeys,
  checkProviders,
  checkHookEvents,
  checkValues,
  checkDomains,
  checkUnknownKeys,
  checkMissingKeys,
  checkMcpServers,
  checkEnvironmentFilters,
  checkPermissionProfiles,
  checkPermissionRules,
  checkMissingFiles,
  checkTwoSystems,
  checkDroppedDenials,
  checkFeatures,
  checkModels,
  checkEscapedPaths,
  checkVariables,
  checkLiteralSecrets,
];

/** These search the disk, or say what no single write is to blame for. */
const DOCTOR_CHECKS: readonly Check[] = [
  checkMissingPrograms,
  checkTrustEntries,
  checkProjectLayers,
  checkOverlayNames,
  checkHalfMeasures,
];

export function runChecks(setup: Setup, catalog: Catalog, host: Host, checks = CHECKS): Finding[] {
  const subject = subjectOf(setup, catalog, host);
  return settle(
    subject,
    checks.flatMap((check) => check(subject)),
  );
}

export const ALL_CHECKS: readonly Check[] = [...CHECKS, ...DOCTOR_CHECKS];
