import { entriesAt, valueAt } from '../../../toml/values.ts';
import type { Comparison } from '../../effects.ts';
import { judgeKey } from '../compare.ts';

/** A new table that does not say `enabled` may switch its plugin or app on merely by being there. */
export const compareApps: Comparison = ({ merged: was }, { merged }) => {
  const areAppsOff = valueAt(was, ['apps', '_default', 'enabled']) === false;
  return ['plugins', ...(areAppsOff ? ['apps'] : [])].flatMap((table) =>
    entriesAt(merged, [table]).flatMap(([name, entry]) =>
      valueAt(was, [table, name]) === undefined && valueAt(entry, ['enabled']) === undefined
        ? judgeKey({ key: [table, name, 'enabled'], before: undefined, after: true })
        : [],
    ),
  );
};
