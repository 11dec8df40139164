import type { Edit } from '../../../toml/edits.ts';
import { isTable, type TomlTable, valueAt } from '../../../toml/values.ts';
import { inFile, previewChanges, setOrRemove } from '../../config/change.ts';
import { givenBy, inheritedBy } from '../../config/resolve.ts';
import { fileAt, type Setup } from '../../config/setup.ts';
import { secretVariableEdits } from '../environment/secrets.ts';
import { grantedCaches, networkUseOf } from '../toolchains/caches.ts';
import { variableEdits } from '../toolchains/variables.ts';
import { needsProxy, type Refinements } from './definitions.ts';
import { rootMarkerEdits } from './hidden-home.ts';
import { proxyIsOn } from './policy.ts';
import { madeAnswers } from './saved-answers.ts';

const PROXY = ['features', 'network_proxy'];

const isProxiedByTicks = (data: TomlTable): boolean => needsProxy(madeAnswers(data)?.refine ?? {});

function proxyEdits(setup: Setup, file: string, refine: Refinements): Edit[] {
  const { data } = fileAt(setup, file).doc;
  const below = inheritedBy(setup, file).merged;
  const key = isTable(valueAt(givenBy(setup, file).merged, PROXY)) ? [...PROXY, 'enabled'] : PROXY;
  if (needsProxy(refine)) return [setOrRemove(key, true)];
  // The proxy is on for every profile, and would close the network that this file opens.
  if (refine.network && proxyIsOn(below) && isProxiedByTicks(below)) return [setOrRemove(key, false)];
  return isProxiedByTicks(data) ? [setOrRemove(key, undefined)] : [];
}

/** The settings outside the permission profile that its ticks need. `selection` holds the edits to the profile. */
export function companionEdits(setup: Setup, file: string, selection: Edit[], refine: Refinements): Edit[] {
  const { data } = fileAt(setup, file).doc;
  const proxy = proxyEdits(setup, file, refine);
  const { access, merged } = givenBy(previewChanges(setup, inFile(file, [...selection, ...proxy])), file);
  const hidesHome = refine.hide?.includes('home');
  const changesMarkers = hidesHome || madeAnswers(data)?.refine.hide?.includes('home');
  return [
    ...proxy,
    ...variableEdits(setup, file, {
      caches: grantedCaches(setup, access),
      use: networkUseOf(access),
      proxied: needsProxy(refine),
      wasProxied: isProxiedByTicks(data),
    }),
    ...(refine.hide ? secretVariableEdits(data, merged, refine.hide.includes('env-vars')) : []),
    ...(changesMarkers ? rootMarkerEdits(setup, data, hidesHome ? setup.project : undefined) : []),
  ];
}
