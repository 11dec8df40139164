import type { Edit } from '../../../../toml/edits.ts';
import { stringsAt, type TomlTable, valueAt } from '../../../../toml/values.ts';
import { setOrRemove } from '../../../core/config/change.ts';
import { isProjectFile } from '../../../core/config/files.ts';
import { ALLOW_LOGIN_SHELL, EXCLUDE_LIST, FILTERS_TABLE, PASSES_SECRETS } from '../../../core/keys/environment.ts';
import { shellLevelEdits } from '../../environment/index.ts';
import { usesStartUpFile } from '../../toolchains/index.ts';
import { missingFrom, switchTick, type TickSite } from './tick.ts';

/** Secret names that Codex's KEY, SECRET and TOKEN filters miss. We avoid `*PASS*`, which also matches BYPASS. */
const MORE_PATTERNS = ['*PASSWORD*', '*PASSWD*', '*PASSPHRASE*', '*CREDENTIAL*', '*_PASS', '*_PWD', '*_PAT'];

export const hidesSecretVariables = (data: TomlTable): boolean => valueAt(data, PASSES_SECRETS) === false;

function patternEdits({ data, given: { merged } }: TickSite, hides: boolean): Edit[] {
  // If the config has the newer `filters` table, put the patterns there: Codex refuses an `exclude` list beside it.
  if (valueAt(merged, FILTERS_TABLE) !== undefined)
    return MORE_PATTERNS.map((pattern) => setOrRemove([...FILTERS_TABLE, pattern], hides ? 'exclude' : undefined));
  // An `exclude` list replaces the list of the layers below, so it has to repeat their patterns.
  const list = hides
    ? [...new Set([...stringsAt(merged, EXCLUDE_LIST), ...MORE_PATTERNS])]
    : missingFrom(MORE_PATTERNS, stringsAt(data, EXCLUDE_LIST));
  return [setOrRemove(EXCLUDE_LIST, list.length > 0 ? list : undefined)];
}

export const ENV_VARS_TICK = switchTick({
  flag: 'hide',
  id: 'env-vars',
  label: 'Hide secret variables',
  means:
    'Commands get no variable with a name such as API_KEY, GH_TOKEN or DB_PASS. `codex-setup prove` names any secret that is left.',
  cost: 'An approved command lacks them too, so one that needs GH_TOKEN fails. Commands skip ~/.profile, which could export them again, but zsh still reads ~/.zshenv.',
  isOn: ({ data }) => hidesSecretVariables(data),
  turn: (site, on) => [
    // Forbid login shells: they read ~/.profile, which could export the hidden variables again.
    setOrRemove([ALLOW_LOGIN_SHELL], on ? false : undefined),
    setOrRemove(PASSES_SECRETS, on ? false : undefined),
    ...(isProjectFile(site.setup, site.file) ? [] : patternEdits(site, on)),
    ...shellLevelEdits(site.data, on || usesStartUpFile(site.data)),
  ],
});
