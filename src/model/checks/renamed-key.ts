import type { Edit } from '../../toml/edits.ts';
import { formatKey } from '../../toml/keys.ts';
import { isTable, type KeyPath, leavesOf, sameValue, type TomlValue, valueAt } from '../../toml/values.ts';
import { fits, shapeAt } from '../config/schema.ts';
import { inEnvTable } from '../subjects/environment/checks/env-table.ts';
import type { Finding, Fix } from './finding.ts';
import type { Check, Entry } from './input.ts';
import { meantValue } from './meant-value.ts';
import { at, commentingOut, fixBy, moving, overruled } from './parts.ts';

/** Keys from guides, other tools and older releases, with the real one. `*` stands for a name of the user's. */
const REAL_KEYS: ReadonlyMap<string, string> = new Map([
  ['env', 'shell_environment_policy.set'],
  ['telemetry', 'analytics.enabled'],
  ['updates', 'check_for_update_on_startup'],
  ['sandbox', 'sandbox_mode'],
  ['approval_mode', 'approval_policy'],
  ['ask_for_approval', 'approval_policy'],
  ['provider', 'model_provider'],
  ['reasoning_effort', 'model_reasoning_effort'],
  ['network_access', 'sandbox_workspace_write.network_access'],
  ['writable_roots', 'sandbox_workspace_write.writable_roots'],
  ['web_search_request', 'web_search'],
  ['experimental_instructions_file', 'model_instructions_file'],
  ['mcp_servers.*.headers', 'mcp_servers.*.http_headers'],
  ['mcp_servers.*.startup_timeout', 'mcp_servers.*.startup_timeout_sec'],
  ['mcp_servers.*.tool_timeout', 'mcp_servers.*.tool_timeout_sec'],
  ['mcp_servers.*.disabled', 'mcp_servers.*.enabled'],
]);

/** These would put in force what nobody has had to think about while it was ignored. */
const NEEDING_CONSENT: readonly unknown[] = ['experimental_instructions_file', 'network_access', 'writable_roots'];

export function realKey(path: KeyPath): KeyPath | undefined {
  const pattern = path.map((step, index) => (index === 1 ? '*' : step)).join('.');
  return REAL_KEYS.get(pattern)
    ?.split('.')
    .map((step, index) => (step === '*' ? (path[index] ?? step) : step));
}

/** The value to carry over. In a guide's table, it is that of the one switch. */
function carried({ path, value }: Entry, to: KeyPath): { from: KeyPath; value: TomlValue } | undefined {
  const shape = shapeAt(to);
  if (!shape) return undefined;
  const isSwitch = (leaf: { path: string[] }): boolean => /enable|disable|check|^mode$/.test(leaf.path.join());
  const inner = isTable(value) && !fits(shape, value) ? leavesOf(value).find(isSwitch) : { path: [], value };
  if (!inner) return undefined;
  const from = [...path, ...inner.path];
  const meant = fits(shape, inner.value) ? inner.value : meantValue(to, inner.value, shape);
  if (meant === undefined) return undefined;
  return { from, value: /disable/.test(String(from.at(-1))) ? !meant : meant };
}

function renaming(entry: Entry, to: KeyPath): Fix {
  const { file, path } = entry;
  const source = carried(entry, to);
  if (!source) return commentingOut(file, path);
  const { from, value } = source;
  const there = valueAt(file.doc.data, to);
  if (there !== undefined && !isTable(there)) {
    return { ...commentingOut(file, path), caveat: sameValue(there, value) ? undefined : overruled(file, from, to) };
  }
  const move = moving(file, from, to);
  const retype: Edit[] = value === valueAt(file.doc.data, from) ? [] : [{ op: 'set', path: to, value }];
  const asksAboutAll = NEEDING_CONSENT.includes(path[0]) || undefined;
  return { changes: [...move.changes, ...fixBy(file, ...retype).changes], asksAboutAll, caveat: move.caveat };
}

export const checkRenamedKeys: Check = ({ entries }) =>
  entries.flatMap((entry): Finding | Finding[] => {
    const { file, path, shape } = entry;
    const to = shape ? undefined : realKey(path);
    if (!to) return [];
    const fix = renaming(entry, to);
    const finding: Finding = {
      id: 'renamed-key',
      impact: 'ignored',
      ...at(file, path),
      message: `Codex ignores ${formatKey(path)}.`,
      remedy: [`The real key is ${formatKey(to)}.`, fix.caveat ?? []].flat().join('\n'),
      fixes: [fix],
    };
    return path[0] === 'env' ? inEnvTable(entry, to, finding) : finding;
  });
