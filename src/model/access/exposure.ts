import { entriesAt, stringAt, stringsAt, type TomlTable, valueAt } from '../../toml/values.ts';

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

/** The top-level key decides, and the older flags count only without it. */
export function webSearchMode(config: TomlTable): string {
  const isOn = (flag: string): boolean => valueAt(config, ['features', flag]) === true;
  const isLive = !isOn('web_search_cached') && (isOn('web_search_request') || isOn('web_search'));
  return stringAt(config, ['web_search']) ?? (isLive ? 'live' : 'cached');
}

/** What a merged config opens up beside the sandbox, each as a short clause. */
export function exposures(before: TomlTable, after: TomlTable): string[] {
  const search = webSearchMode(after);
  const searchesMore = SEARCH_MODES.indexOf(search) > Math.max(0, SEARCH_MODES.indexOf(webSearchMode(before)));
  return [
    ...(searchesMore ? [`web search is ${search}`] : []),
    ...(passesMoreVariables(before, after) ? ['commands see more of your environment'] : []),
  ];
}
