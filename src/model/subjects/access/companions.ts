import { applyToData, type Edit } from '../../../toml/edits.ts';
import { entriesAt, isTable, type TomlTable, valueAt } from '../../../toml/values.ts';
import { inFile, previewChanges, setOrRemove } from '../../config/change.ts';
import { givenBy, inheritedBy } from '../../config/resolve.ts';
import { fileAt, type Setup } from '../../config/setup.ts';
import { secretVariableEdits } from '../environment/secrets.ts';
import { grantedCaches, networkUseOf } from '../toolchains/caches.ts';
import { variableEdits } from '../toolchains/variables.ts';
import { needsProxy, type Refinements } from './definitions.ts';
import { rootMarkerEdits } from './hidden-home.ts';
import { PROXY_FEATURE, proxyIsOn } from './policy.ts';
import { madeAnswers } from './saved-answers.ts';

const ticksIn = (data: TomlTable): Refinements => madeAnswers(data)?.refine ?? {};

/** Whether any profile here needs the proxy to limit its hosts. All count, since another file may select one. */
function definesProxied(data: TomlTable): boolean {
  return entriesAt(data, ['permissions']).some(([name]) => needsProxy(ticksIn({ ...data, default_permissions: name })));
}

function proxyEdits(setup: Setup, file: string, after: TomlTable, network: boolean | undefined): Edit[] {
  const below = inheritedBy(setup, file).merged;
  const key = isTable(valueAt(givenBy(setup, file).merged, PROXY_FEATURE))
    ? [...PROXY_FEATURE, 'enabled']
    : PROXY_FEATURE;
  if (needsProxy(ticksIn(after))) return [setOrRemove(key, true)];
  // The proxy is on for every profile, and would close the network that this file opens.
  if (network && proxyIsOn(below) && definesProxied(below)) return [setOrRemove(key, false)];
  return definesProxied(fileAt(setup, file).doc.data) && !definesProxied(after) ? [setOrRemove(key, undefined)] : [];
}

/** The settings outside the permission profile that its ticks need. `selection` holds the edits to the profile. */
export function companionEdits(setup: Setup, file: string, selection: Edit[], refine: Refinements): Edit[] {
  const { data } = fileAt(setup, file).doc;
  const after = applyToData(data, selection);
  const [was, is] = [ticksIn(data), ticksIn(after)];
  const proxy = proxyEdits(setup, file, after, refine.network);
  const { access, merged } = givenBy(previewChanges(setup, inFile(file, [...selection, ...proxy])), file);
  const hidesHome = is.hide?.includes('home');
  const changesMarkers = hidesHome ? refine.hide?.includes('home') : was.hide?.includes('home');
  return [
    ...proxy,
    ...variableEdits(setup, file, {
      caches: grantedCaches(setup, access),
      use: networkUseOf(access),
      proxied: needsProxy(is),
      wasProxied: needsProxy(was),
    }),
    ...(refine.hide ? secretVariableEdits(data, merged, refine.hide.includes('env-vars')) : []),
    ...(changesMarkers ? rootMarkerEdits(setup, data, hidesHome ? setup.project : undefined) : []),
  ];
}
