import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, stringAt, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { meansOn, namesIn } from '../../config/loose-values.ts';

/** From least to most. A word that is not listed counts as the least. */
const SEARCH_MODES = ['disabled', 'cached', 'indexed', 'live'];
const INHERITED: Record<string, number> = { none: 0, core: 1, all: 2, inherit: 2 };

const POLICY = 'shell_environment_policy';

function patterns(config: TomlTable, list: string, word: string): string[] {
  const filters = entriesAt(config, [POLICY, 'filters']).flatMap(([pattern, given]) => (given === word ? pattern : []));
  return [...namesIn(valueAt(config, [POLICY, list])), ...filters];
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

function offersMoreTools(before: TomlValue, after: TomlValue): boolean {
  const [allowed, nowAllowed] = [before, after].map((server) => valueAt(server, ['enabled_tools']));
  const [barred, nowBarred] = [before, after].map((server) => valueAt(server, ['disabled_tools']));
  const offers = (only: TomlValue | undefined, never: TomlValue | undefined): ((tool: string) => boolean) => {
    const [listed, excluded] = [new Set(namesIn(only)), new Set(namesIn(never))];
    return (tool) => (only === undefined || listed.has(tool)) && !excluded.has(tool);
  };
  const [was, is] = [offers(allowed, barred), offers(nowAllowed, nowBarred)];
  // The empty name stands for every tool that no list mentions.
  return ['', ...namesIn(nowAllowed), ...namesIn(barred)].some((tool) => is(tool) && !was(tool));
}

/** Only for servers on both sides: a new one is a new program, which `programsIn` reports. */
function freedServers(before: TomlTable, after: TomlTable): string[] {
  const isOn = (server: TomlValue): boolean => meansOn(valueAt(server, ['enabled']) ?? true);
  return entriesAt(after, ['mcp_servers']).flatMap(([name, server]) => {
    const was = valueAt(before, ['mcp_servers', name]);
    if (was === undefined || was === server || !isOn(server)) return [];
    if (!isOn(was)) return `MCP server ${formatKey([name])} is switched on`;
    return offersMoreTools(was, server) ? `MCP server ${formatKey([name])} offers more tools` : [];
  });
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
    ...freedServers(before, after),
  ];
}
