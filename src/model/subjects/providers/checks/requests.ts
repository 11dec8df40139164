import { formatKey } from '../../../../toml/keys.ts';
import { namesAt, stringAt, stringsAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, setting, topFile } from '../../../checks/parts.ts';
import { missingProgram } from '../../../checks/programs.ts';
import type { Resolution } from '../../../config/resolve.ts';
import { isWebAddress } from '../../../names.ts';
import { lacksVariable } from '../../environment/checks/unset.ts';
import { DEFAULT_PROVIDER, selectedProvider } from '../fields.ts';

/** Codex adds `/responses` itself. */
const ENDPOINT = /\/(responses|chat\/completions)\/*$/;

function addressFault(resolution: Resolution, path: string[], isSelected: boolean): Finding | [] {
  const address = stringAt(resolution.merged, path);
  if (!address || address.includes('$')) return [];
  const file = topFile(resolution, path);
  const found = { id: 'provider-address', impact: isSelected ? 'unusable' : 'ignored', ...at(file, path) } as const;
  const fails = `Every request to ${formatKey(path)} fails`;
  if (!isWebAddress(address)) {
    return { ...found, message: `${fails}: it is no web address.`, remedy: 'Start it with https:// or http://.' };
  }
  const [ending] = ENDPOINT.exec(address) ?? [];
  if (ending === undefined) return [];
  return {
    ...found,
    message: `${fails}: it ends in ${ending}, and Codex adds /responses to it.`,
    remedy: `Leave ${ending} out.`,
    fixes: [setting(file, path, address.replace(ENDPOINT, ''))],
  };
}

export const checkProviderAddresses: Check = ({ resolutions }) => {
  const selected = new Set(resolutions.map(({ effective }) => selectedProvider(effective)));
  return resolutions.flatMap((resolution) => [
    ...[addressFault(resolution, ['openai_base_url'], selected.has(DEFAULT_PROVIDER))].flat(),
    ...namesAt(resolution.merged, ['model_providers']).flatMap((name) =>
      addressFault(resolution, ['model_providers', name, 'base_url'], selected.has(name)),
    ),
  ]);
};

/** What a selected provider needs from this machine in order to sign in. */
export const checkProviderNeeds: Check = (input) =>
  input.resolutions.flatMap((resolution) => {
    const name = selectedProvider(resolution.effective);
    const table = ['model_providers', name];
    const title = `Provider ${formatKey([name])}`;
    const key = [...table, 'env_key'];
    const unset = lacksVariable(input, stringAt(resolution.merged, key), `${title} fails on every turn`);
    const helper = stringAt(resolution.merged, [...table, 'auth', 'command']);
    const absent =
      helper &&
      missingProgram(input, {
        title,
        words: [helper, ...stringsAt(resolution.merged, [...table, 'auth', 'args'])],
        pathOf: (position) => [...table, 'auth', ...(position === 0 ? ['command'] : ['args', position - 1])],
      });
    return [unset && { ...unset, path: key }, absent].flatMap((fault): Finding | [] =>
      fault ? { ...fault, ...at(topFile(resolution, fault.path), fault.path) } : [],
    );
  });
