import { entriesAt, type TomlValue, valueAt } from '../../../toml/values.ts';
import { namesIn } from '../../config/loose-values.ts';
import type { Comparison } from '../../effects.ts';

const INHERITED: Record<string, number> = { none: 0, core: 1, all: 2, inherit: 2 };

/** What a policy lets through, whichever of its two spellings it uses. */
function filterOf(policy: TomlValue | undefined): {
  inherits: number;
  stripsSecrets: boolean;
  only: string[];
  never: string[];
} {
  const patterns = (list: string, word: string): string[] => [
    ...namesIn(valueAt(policy, [list])),
    ...entriesAt(policy, ['filters']).flatMap(([pattern, given]) => (given === word ? pattern : [])),
  ];
  return {
    inherits: INHERITED[String(valueAt(policy, ['inherit']) ?? 'all')] ?? 0,
    stripsSecrets: valueAt(policy, ['ignore_default_excludes']) === false,
    only: patterns('include_only', 'include'),
    never: patterns('exclude', 'exclude'),
  };
}

export const compareEnvironment: Comparison = (before, after) => {
  const was = filterOf(before.merged.shell_environment_policy);
  const is = filterOf(after.merged.shell_environment_policy);
  const passesMore =
    is.inherits > was.inherits ||
    (was.stripsSecrets && !is.stripsSecrets) ||
    was.never.some((pattern) => !is.never.includes(pattern)) ||
    (was.only.length > 0 && (is.only.length === 0 || is.only.some((pattern) => !was.only.includes(pattern))));
  return passesMore ? [{ kind: 'environment', key: ['shell_environment_policy'] }] : [];
};
