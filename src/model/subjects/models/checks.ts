import { stringAt } from '../../../toml/values.ts';
import { allEfforts, type Catalog, findModel, type ModelInfo, SNAPSHOT_CATALOG, successorOf } from '../../catalog.ts';
import type { Finding } from '../../checks/finding.ts';
import type { Check, View } from '../../checks/input.ts';
import { at, displacing, fixBy, givingUp, setting, shown } from '../../checks/parts.ts';
import type { Resolution } from '../../config/resolve.ts';
import { isOlder } from '../../versions.ts';
import { didYouMean, nearMiss, nearMissInLetters, quotedChoices } from '../../words.ts';
import { DEFAULT_PROVIDER, selectedProvider } from '../providers/fields.ts';
import { effortWords, OTHER_EFFORTS } from './efforts.ts';

/** Before this release, any other effort stops Codex. */
const FREE_EFFORT_FROM = '0.138.0';
const CLOSED_EFFORTS = [...OTHER_EFFORTS, 'low', 'medium', 'high', 'xhigh'];

/** Another provider, address or catalog has models of its own. */
function usesCatalog({ merged }: Resolution): boolean {
  return selectedProvider(merged) === DEFAULT_PROVIDER && !merged.model_catalog_json && !merged.openai_base_url;
}

function modelFaults({ file, given }: View, key: string, models: ModelInfo[]): Finding[] {
  const name = stringAt(file.doc.data, [key]);
  if (name === undefined || !usesCatalog(given)) return [];
  const successor = successorOf(models, name);
  const found = { id: 'unknown-model', ...at(file, [key]), restsOn: 'other-layers', cause: name } as const;
  if (findModel(models, name)) {
    const message = `Codex offers ${successor} as the successor of ${name}.`;
    return successor
      ? [{ ...found, id: 'older-model', impact: 'advice', message, remedy: '`codex-setup models` lists the choices.' }]
      : [];
  }
  const names = models.map((model) => model.name);
  // People type `gpt6`, and every real name has a dash there.
  const dashed = name.replace(/^gpt(?=\d)/i, 'gpt-');
  const near =
    nearMissInLetters(name, names) ?? (dashed === name ? undefined : names.find((real) => real.startsWith(dashed)));
  const message = `${shown([], name)} is not among Codex's models, so it runs on fallback settings, if at all.`;
  const guess = near ? `Did you mean "${near}"?` : successor && `It is retired. Codex's default is now "${successor}".`;
  return [
    {
      ...found,
      impact: guess ? 'ignored' : 'advice',
      message,
      remedy: guess ?? 'That is fine for a model newer than your Codex.',
    },
  ];
}

function refusedEffort({ file }: View, key: string, effort: string, version: string): Finding {
  const isHigher = allEfforts(SNAPSHOT_CATALOG.models).includes(effort);
  const meant = isHigher ? 'xhigh' : nearMiss(effort, CLOSED_EFFORTS);
  const hint = isHigher ? `It needs Codex ${FREE_EFFORT_FROM} or later. ` : didYouMean(effort, CLOSED_EFFORTS);
  return {
    id: 'unknown-effort',
    impact: 'fatal',
    ...at(file, [key]),
    message: `${key} cannot be ${shown([], effort)} in Codex ${version}.`,
    remedy: `${hint}Use ${quotedChoices(CLOSED_EFFORTS)}.`,
    fixes: [meant ? fixBy(file, ...displacing(file, [key], meant)) : givingUp(file, [key])],
  };
}

function effortFaults(view: View, key: string, { models, version }: Catalog): Finding[] {
  const { file, given } = view;
  const effort = stringAt(file.doc.data, [key]);
  if (effort === undefined) return [];
  if (isOlder(version, FREE_EFFORT_FROM) && !CLOSED_EFFORTS.includes(effort))
    return [refusedEffort(view, key, effort, version)];
  const model = usesCatalog(given) ? findModel(models, given.model) : undefined;
  const words = effortWords(models);
  if ((model?.efforts ?? words).includes(effort) || (key.startsWith('plan') && effort === 'none')) return [];
  const near = words.includes(effort) ? undefined : nearMiss(effort, words);
  const remedy = near ? `Did you mean "${near}"?` : `Use ${quotedChoices(model?.efforts ?? words)}.`;
  const found = { id: 'unknown-effort', ...at(file, [key]), remedy };
  if (effort === '')
    return [{ ...found, impact: 'fatal', message: `${key} is empty.`, fixes: [givingUp(file, [key])] }];
  const message = `${model?.name ?? 'Codex'} lists no effort ${shown([], effort)}, and it is sent unchecked.`;
  const fixes = near ? [setting(file, [key], near)] : [];
  return [{ ...found, impact: near || model ? 'ignored' : 'advice', message, fixes }];
}

export const checkModels: Check = ({ views, catalog }) =>
  views.flatMap((view) => [
    ...['model', 'review_model'].flatMap((key) => modelFaults(view, key, catalog.models)),
    ...['model_reasoning_effort', 'plan_mode_reasoning_effort'].flatMap((key) => effortFaults(view, key, catalog)),
  ]);
