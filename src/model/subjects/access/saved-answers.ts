import { entriesAt, stringAt, stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { isCachesFolder } from '../toolchains/caches.ts';
import { hidesHome, type Refinements, selectedMade } from './definitions.ts';
import { envRulesIn } from './env-files.ts';
import { READ_ONLY, rulesIn, sameTarget, TEMP_PATHS, WORKSPACE } from './policy.ts';

/** The names whose condition holds. */
export function ticked<Name extends string>(conditions: Record<Name, boolean>): Name[] {
  return (Object.keys(conditions) as Name[]).filter((name) => conditions[name]);
}

/** The answers behind the profile that a file selects, when it is one that we made. */
export function madeAnswers(data: TomlTable): { name: string; refine: Refinements } | undefined {
  const profile = selectedMade(data);
  if (!profile) return undefined;
  const envRules = envRulesIn(profile);
  const granted = (grant: string): string[] =>
    rulesIn(profile).flatMap((rule) =>
      rule.grant === grant && !envRules.some((one) => sameTarget(one, rule)) ? rule.path : [],
    );
  const marked = (mark: unknown, ...table: string[]): string[] =>
    entriesAt(profile, table).flatMap(([name, value]) => (value === mark ? name : []));
  const home = hidesHome(profile);
  const name = home ? (granted('write').includes('.') ? WORKSPACE : READ_ONLY) : stringAt(profile, ['extends']);
  if (name === undefined) return undefined;
  const written = granted('write').filter((path) => !home || !['.', ...TEMP_PATHS].includes(path));
  const network = valueAt(profile, ['network', 'enabled']);
  const hosts = network === true ? marked('allow', 'network', 'domains') : [];
  const localhost = network === true && valueAt(profile, ['network', 'allow_local_binding']) === true;
  return {
    name,
    refine: {
      network: typeof network === 'boolean' && !localhost && hosts.length === 0 ? network : undefined,
      writable: [...marked(true, 'workspace_roots'), ...written.filter((path) => !isCachesFolder(path))],
      denied: granted('deny'),
      allow: ticked({ caches: written.some(isCachesFolder), localhost }),
      hide: ticked({ home, 'env-files': envRules.length > 0 }),
      hosts,
    },
  };
}

/** The answers behind a file's `[sandbox_workspace_write]`. */
export function modeAnswers(data: TomlTable): Refinements {
  const roots = stringsAt(data, ['sandbox_workspace_write', 'writable_roots']);
  return {
    writable: roots.filter((root) => !isCachesFolder(root)),
    allow: ticked({ caches: roots.some(isCachesFolder) }),
  };
}
