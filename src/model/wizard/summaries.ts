import { type Catalog, describeModel } from '../catalog.ts';
import type { Resolution } from '../config/resolve.ts';
import { describePolicy } from '../subjects/access/describe.ts';
import { modeOf } from '../subjects/access/policy.ts';
import { describeApproval } from '../subjects/approval/policy.ts';
import { DEFAULT_PROVIDER, selectedProvider } from '../subjects/providers/fields.ts';
import { providerName } from '../subjects/providers/presets.ts';

export function modelSummary({ models }: Catalog, { model, effort, merged }: Resolution): string {
  const provider = selectedProvider(merged);
  if (provider === DEFAULT_PROVIDER) return describeModel(models, model, effort);
  return `${model ?? "Codex's default model"} from ${providerName(provider)}${effort ? `, ${effort} effort` : ''}`;
}

export function approvalSummary({ approval }: Resolution): string {
  return `Asks ${approval.automatic ? 'a reviewing model ' : ''}${describeApproval(approval.policy)}`;
}

export function accessSummary({ access, setup }: Resolution): string {
  if (access.system === 'default') return 'Codex default: read only until a project is trusted';
  if (!access.sandboxed) return 'Everything, with no sandbox';
  const hides = describePolicy(access, setup.machine).read !== 'everything';
  return [
    modeOf(access) === 'read-only' ? 'Read only' : 'Works in the project',
    access.network ? `network ${access.domains ? 'for some hosts' : 'on'}` : 'network off',
    ...(hides ? ['some files hidden'] : []),
  ].join(', ');
}
