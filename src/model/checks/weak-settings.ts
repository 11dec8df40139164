import { isTable, type KeyPath, valueAt } from '../../toml/values.ts';
import type { Resolution } from '../config/resolve.ts';
import { selectedChain } from '../subjects/access/checks/permission-profiles.ts';
import { GLOB_DEPTH } from '../subjects/access/definitions.ts';
import { ENV_FILE_PATTERNS } from '../subjects/access/describe.ts';
import { deniedBy } from '../subjects/access/policy.ts';
import { quotedChoices } from '../words.ts';
import type { Finding } from './finding.ts';
import type { Check } from './input.ts';
import { at, topFile } from './parts.ts';

type Shortfall = [applies: boolean, path: KeyPath, message: string, remedy: string];

function shortfalls(resolution: Resolution): Shortfall[] {
  const { merged, access } = resolution;
  const policy = merged.shell_environment_policy;
  const filtersNothing =
    isTable(policy) && policy.inherit === 'all' && !policy.exclude && !policy.include_only && !policy.filters;
  const denied = deniedBy(access).map(({ path }) => path);
  const tables = selectedChain(resolution).map((name) => ['permissions', name, 'filesystem']);
  const rules = tables.findLast((path) => valueAt(merged, path) !== undefined) ?? [];
  const [envFiles = '', ...otherEnvFiles] = ENV_FILE_PATTERNS;
  const telemetry = ['shell_environment_policy', 'set', 'CODEX_NO_TELEMETRY'];
  return [
    [
      valueAt(merged, ['history', 'persistence']) === 'none',
      ['history', 'persistence'],
      'With no history, Codex still writes each transcript to sessions/.',
      '`codex exec --ephemeral` writes none.',
    ],
    [
      filtersNothing && policy.ignore_default_excludes !== false,
      ['shell_environment_policy', 'inherit'],
      'Variables such as *_TOKEN and *_API_KEY reach every command.',
      'ignore_default_excludes = false keeps them out.',
    ],
    [
      valueAt(merged, telemetry) !== undefined,
      telemetry,
      'Codex does not read CODEX_NO_TELEMETRY.',
      'Set analytics.enabled = false.',
    ],
    [
      denied.includes(envFiles) && !denied.some((path) => /\.env[.*]/.test(path)),
      [...rules, ':workspace_roots'],
      `"${envFiles}" leaves files such as .env.local readable.`,
      `Deny ${quotedChoices(otherEnvFiles)} too.`,
    ],
    [
      rules.length > 0 && access.globDepth === undefined && denied.some((path) => /\*\*./.test(path)),
      rules,
      'Codex warns about a ** pattern that has no depth.',
      `Add glob_scan_max_depth = ${GLOB_DEPTH} to this table.`,
    ],
  ];
}

/** Settings that work, and do less than guides say. */
export const checkWeakSettings: Check = ({ resolutions }) =>
  resolutions.flatMap((resolution) =>
    shortfalls(resolution).flatMap(([applies, path, message, remedy]): Finding | [] =>
      applies ? { id: 'half-measure', impact: 'advice', ...at(topFile(resolution, path), path), message, remedy } : [],
    ),
  );
