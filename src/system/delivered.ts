import { existsSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import type { Delivered } from '../model/core/config/delivered.ts';
import { type ConfigFile, configFile } from '../model/core/config/setup.ts';
import { CLI_AUTH_CREDENTIALS_STORE } from '../model/core/keys/privacy.ts';
import type { Machine } from '../model/core/machine.ts';
import { attempt } from './errors.ts';
import { readSource } from './read.ts';

const NOTHING: Delivered = { configs: [], requirements: [] };

/** Parses a config that an administrator pushed. On a syntax error, the advice is to ask the administrator. */
function deliveredFile(path: string, text: string): ConfigFile {
  const file = configFile(path, text);
  return file.fault ? { ...file, fault: { ...file.fault, remedy: 'Ask your administrator to correct it.' } } : file;
}

/**
 * Whether the cached cloud config belongs to the signed-in account. Codex renews the cache on each run. So if the cache
 * expired before `auth.json` was last written, it is from an earlier account. We never open `auth.json`.
 */
function isSignedIn(codexHome: string, expires: number, configs: readonly ConfigFile[]): boolean {
  const login = statSync(join(codexHome, 'auth.json'), { throwIfNoEntry: false });
  if (login) return login.mtimeMs <= expires;
  return configs.some(({ doc }) => (doc.data[CLI_AUTH_CREDENTIALS_STORE] ?? 'file') !== 'file');
}

/** Reads Codex's cached copy of the config and limits that the user's organisation sets. Omits user and account ids. */
export function readCloudPolicy({ codexHome }: Machine, configs: readonly ConfigFile[]): Delivered {
  const cache = join(codexHome, 'cloud-config-bundle-cache.json');
  // A cache that cannot be read is ignored, as Codex ignores it.
  const delivered = attempt(() => {
    const { bundle, expires_at } = JSON.parse(readSource(cache).text ?? '{}').signed_payload ?? {};
    if (!bundle || !isSignedIn(codexHome, Date.parse(expires_at), configs)) return undefined;
    const filesOf = (kind: string): ConfigFile[] => {
      const highestFirst: { contents: string }[] = bundle[`${kind}_toml`]?.enterprise_managed ?? [];
      return highestFirst
        .map(({ contents }, index) => ({
          ...deliveredFile(`${cache}#${kind}-${index + 1}`, contents),
          isFromCloud: true,
        }))
        .reverse();
    };
    return { configs: filesOf('config'), requirements: filesOf('requirements') };
  });
  return delivered ?? NOTHING;
}

/** Reads one key of a macOS property list with `plutil`, since most such files are binary. */
function readPreference(plist: string, key: string): string {
  const args = ['-extract', key, 'raw', '-o', '-', plist];
  return attempt(() => execaSync('/usr/bin/plutil', args, { timeout: 3000 }).stdout) ?? '';
}

/** Reads the administrator's config and requirements from macOS property lists. The first list that has a key wins. */
export function mdmPolicyIn(plists: readonly string[], read = readPreference): Delivered {
  const filesOf = (key: string): ConfigFile[] =>
    plists
      .flatMap((plist) => {
        const text = Buffer.from(read(plist, key), 'base64').toString();
        return text === '' ? [] : deliveredFile(`${plist}#${key}`, text);
      })
      .slice(0, 1);
  return { configs: filesOf('config_toml_base64'), requirements: filesOf('requirements_toml_base64') };
}

/** Reads the Codex policy set by macOS device management (MDM). A per-user policy outranks a machine-wide one. */
export function readMdmPolicy({ platform }: Machine): Delivered {
  if (platform !== 'darwin') return NOTHING;
  const folders = [attempt(() => userInfo().username) ?? '', ''];
  const plists = folders.map((folder) => join('/Library/Managed Preferences', folder, 'com.openai.codex.plist'));
  return mdmPolicyIn(plists.filter((plist) => existsSync(plist)));
}
