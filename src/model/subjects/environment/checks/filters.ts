import { isTable } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, fixBy } from '../../../checks/parts.ts';
import { checkWeakSettings } from '../../../checks/weak-settings.ts';
import { ENVIRONMENT } from '../fields.ts';
import { OLDER_LISTS } from '../patterns.ts';

export const checkEnvironmentFilters: Check = ({ views }) =>
  views.flatMap(({ file }) =>
    Object.entries(OLDER_LISTS).flatMap(([word, key]): Finding | [] => {
      const policy = file.doc.data[ENVIRONMENT];
      if (!isTable(policy) || !isTable(policy.filters)) return [];
      const { filters, [key]: patterns } = policy;
      if (!Array.isArray(patterns)) return [];
      const added = patterns.map(String).filter((pattern) => filters[pattern] !== 'exclude');
      const edits = added.map(
        (pattern) => ({ op: 'set', path: [ENVIRONMENT, 'filters', pattern], value: word }) as const,
      );
      return {
        id: 'mixed-filters',
        impact: 'fatal',
        ...at(file, [ENVIRONMENT, key]),
        message: `${ENVIRONMENT} has both filters and ${key}.`,
        remedy: `Write each pattern in filters, as "NAME" = "${word}".`,
        fixes: [fixBy(file, ...edits, { op: 'commentOut', path: [ENVIRONMENT, key] })],
      };
    }),
  );

export const checkUnfilteredEnvironment = checkWeakSettings(({ merged: { [ENVIRONMENT]: policy } }) => {
  const filtersNothing =
    isTable(policy) && policy.inherit === 'all' && !policy.exclude && !policy.include_only && !policy.filters;
  return [
    {
      applies: filtersNothing && policy.ignore_default_excludes !== false,
      path: [ENVIRONMENT, 'inherit'],
      message: 'Variables such as *_TOKEN and *_API_KEY reach every command.',
      remedy: 'ignore_default_excludes = false keeps them out.',
    },
  ];
});
