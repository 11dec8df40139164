import { loosenings } from '../../model/access/compare.ts';
import { modeOf } from '../../model/access/reach.ts';
import { webSearchMode } from '../../model/checks/features.ts';
import type { Resolution } from '../../model/resolve.ts';
import { entriesAt, stringsAt, type TomlTable, valueAt } from '../../toml/values.ts';

/** From least to most. A word that is not listed counts as the least. */
const SEARCH_MODES = ['disabled', 'cached', 'indexed', 'live'];
const INHERITED: Record<string, number> = { none: 0, core: 1, all: 2, inherit: 2 };

const POLICY = 'shell_environment_policy';

function patterns(config: TomlTable, list: string, word: string): string[] {
  const filters = entriesAt(config, [POLICY, 'filters']).flatMap(([pattern, given]) => (given === word ? pattern : []));
  const listed = valueAt(config, [POLICY, list]);
  return [...(typeof listed === 'string' ? [listed] : stringsAt(config, [POLICY, list])), ...filters];
}

function passesMoreVariables(before: TomlTable, after: TomlTable): boolean {
  const inherited = (config: TomlTable): number =>
    INHERITED[String(valueAt(config, [POLICY, 'inherit']) ?? 'all')] ?? 0;
  const stripsSecrets = (config: TomlTable): boolean => valueAt(config, [POLICY, 'ignore_default_excludes']) === false;
  const [allowed, nowAllowed] = [
    patterns(before, 'include_only', 'include'),
    patterns(after, 'include_only', 'include'),
  ];
  const nowExcluded = patterns(after, 'exclude', 'exclude');
  return (
    inherited(after) > inherited(before) ||
    (stripsSecrets(before) && !stripsSecrets(after)) ||
    patterns(before, 'exclude', 'exclude').some((pattern) => !nowExcluded.includes(pattern)) ||
    (allowed.length > 0 && (nowAllowed.length === 0 || nowAllowed.some((pattern) => !allowed.includes(pattern))))
  );
}

/** Asking before every command is gone from Codex. Asking before every write is what stands in for it. */
function withStandIn(before: Resolution, { access }: Resolution): Resolution {
  const isReadOnly = modeOf(access) === 'read-only' && !access.network;
  if (before.approval.policy !== 'untrusted' || !isReadOnly) return before;
  return { ...before, approval: { ...before.approval, policy: 'on-request' } };
}

/** Every way in which `after` allows more than `before`, inside the sandbox or beside it. */
export function exposures(before: Resolution, after: Resolution): string[] {
  const search = webSearchMode(after.merged);
  const searchesMore = SEARCH_MODES.indexOf(search) > Math.max(0, SEARCH_MODES.indexOf(webSearchMode(before.merged)));
  return [
    ...loosenings(withStandIn(before, after), after),
    ...(searchesMore ? [`web search is ${search}`] : []),
    ...(passesMoreVariables(before.merged, after.merged) ? ['commands see more of your environment'] : []),
  ];
}
