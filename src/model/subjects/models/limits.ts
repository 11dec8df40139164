import { stringAt } from '../../../toml/values.ts';
import { findModel, type ModelInfo } from '../../catalog.ts';
import type { Finding } from '../../checks/finding.ts';
import type { Check, View } from '../../checks/input.ts';
import { at, setting, shown } from '../../checks/parts.ts';
import { nearMiss, quotedChoices } from '../../words.ts';
import { DEFAULT_PROVIDER, selectedProvider } from '../providers/fields.ts';

/** Codex takes these for any model, beside the tiers in its catalog. */
const COMMON_TIERS = ['fast', 'flex', 'default'];

function cappedWindow({ file }: View, { name, maxContext }: ModelInfo): Finding | [] {
  const asked = file.doc.data.model_context_window;
  if (typeof asked !== 'bigint' || maxContext === undefined || asked <= maxContext) return [];
  return {
    id: 'idle-setting',
    impact: 'ignored',
    ...at(file, ['model_context_window']),
    message: `Codex caps the context window of ${name} at ${maxContext}.`,
    remedy: 'Use that, or a model with a larger window. Keep model_auto_compact_token_limit below it.',
    restsOn: 'other-layers',
  };
}

function unknownTier({ file }: View, model: ModelInfo | undefined): Finding | [] {
  const path = ['service_tier'];
  const tier = stringAt(file.doc.data, path);
  const tiers = [...COMMON_TIERS, ...(model?.tiers ?? ['priority'])];
  if (tier === undefined || tiers.includes(tier)) return [];
  const near = nearMiss(tier, tiers);
  return {
    id: 'idle-setting',
    // An account can have tiers that the installed catalog lacks.
    impact: near ? 'ignored' : 'advice',
    ...at(file, path),
    message: `Codex knows no service tier ${shown(path, tier)}, and leaves it out of its requests.`,
    remedy: near ? `Did you mean "${near}"?` : `Use ${quotedChoices(tiers)}, unless your account has this one.`,
    fixes: near ? [{ ...setting(file, path, near), activates: path }] : [],
  };
}

/** What Codex cuts down to fit the model. A catalog of the user's own has limits that are not known here. */
export const checkModelLimits: Check = ({ views, catalog }) =>
  views.flatMap((view) => {
    const { merged, model: name } = view.given;
    if (merged.model_catalog_json) return [];
    const model =
      name === undefined && selectedProvider(merged) !== DEFAULT_PROVIDER ? undefined : findModel(catalog.models, name);
    return [model ? cappedWindow(view, model) : [], unknownTier(view, model)].flat();
  });
