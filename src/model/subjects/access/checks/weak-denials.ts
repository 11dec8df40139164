import { valueAt } from '../../../../toml/values.ts';
import { checkWeakSettings } from '../../../checks/weak-settings.ts';
import { GLOB_DEPTH } from '../definitions.ts';
import { deniedBy, selectedChain } from '../policy.ts';

export const checkWeakDenials = checkWeakSettings((resolution) => {
  const { merged, access } = resolution;
  const denied = deniedBy(access).map(({ path }) => path);
  const tables = selectedChain(resolution).map((name) => ['permissions', name, 'filesystem']);
  const rules = tables.findLast((path) => valueAt(merged, path) !== undefined) ?? [];
  const envFiles = '**/*.env';
  return [
    {
      applies: denied.includes(envFiles) && !denied.some((path) => /\.env[.*]/.test(path)),
      path: [...rules, ':workspace_roots'],
      message: `"${envFiles}" leaves files such as .env.local readable.`,
      remedy: 'Deny "**/.env*.local" too, or use `codex-setup init --permissions project-edit`.',
    },
    {
      applies: rules.length > 0 && access.globDepth === undefined && denied.some((path) => /\*\*./.test(path)),
      path: rules,
      message: 'Codex warns about a ** pattern that has no depth.',
      remedy: `Add glob_scan_max_depth = ${GLOB_DEPTH} to this table.`,
    },
  ];
});
