import { applyToData, type Edit } from '../../../toml/edits.ts';
import { entriesAt, stringsAt, valueAt } from '../../../toml/values.ts';
import { PERMISSIONS_KEY } from '../keys/access.ts';
import { MODEL_PROVIDERS } from '../keys/providers.ts';
import { mergeTables } from './layers.ts';
import { type ConfigFile, fileExists, partsOf, type Setup } from './setup.ts';

/** Settings and requirements from a ChatGPT workspace or a Mac's device management, lowest layer first. */
export interface Delivered {
  configs: ConfigFile[];
  requirements: ConfigFile[];
}

export const DENY_READ = [PERMISSIONS_KEY, 'filesystem', 'deny_read'];

/** Merges an administrator's requirements files. Later files win, except that all `deny_read` lists are joined. */
export function sumOfRequirements(local: ConfigFile, delivered: readonly ConfigFile[]): ConfigFile {
  const parts = [local, ...delivered].filter(fileExists);
  const top = parts.find(({ fault }) => fault) ?? parts.at(-1) ?? local;
  if (parts.length < 2) return top;
  const tables = parts.map(({ doc }) => doc.data);
  const denials = [...new Set(tables.flatMap((table) => stringsAt(table, DENY_READ)))];
  const merged = tables.reduce((lower, upper) => {
    // A lower layer's per-host sandbox modes must not override a higher layer's `allowed_sandbox_modes`.
    const { remote_sandbox_config: _, ...general } = lower;
    return mergeTables(upper.allowed_sandbox_modes ? general : lower, upper);
  });
  const data = applyToData(merged, denials.length > 0 ? [{ op: 'set', path: DENY_READ, value: denials }] : []);
  return { ...top, doc: { ...top.doc, data }, parts };
}

/**
 * Returns edits that add the ChatGPT workspace's providers and permission profiles to a test copy of the config. Codex
 * is signed out when it loads that copy, so it lacks the workspace's definitions and would reject any use of them.
 */
export function cloudDefinitions({ cloud = [], requirements, system, user }: Setup): Edit[] {
  const sources = [...cloud, ...partsOf(requirements).filter(({ isFromCloud }) => isFromCloud)];
  const defined = sources.reduce((lower, { doc }) => mergeTables(lower, doc.data), {});
  return [MODEL_PROVIDERS, PERMISSIONS_KEY].flatMap((table) =>
    entriesAt(defined, [table]).flatMap(([name, value]): Edit | [] => {
      const path = [table, name];
      const isKnown = [system, user].some(({ doc }) => valueAt(doc.data, path) !== undefined);
      return isKnown || name === 'filesystem' ? [] : { op: 'set', path, value };
    }),
  );
}
