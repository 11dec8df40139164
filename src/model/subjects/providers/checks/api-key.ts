import { formatKey } from '../../../../toml/keys.ts';
import { valueAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, commentingOut, fixBy } from '../../../checks/parts.ts';
import { variableNamedBy } from '../../environment/checks/variables.ts';

const SIGN_INS = ['env_key', 'experimental_bearer_token', 'auth'];

/** Other tools have one key for a token and for the name of its variable. Codex has one for each. */
export const checkApiKeys: Check = ({ entries }) =>
  entries.flatMap(({ file, path, value }): Finding | [] => {
    const [table, , key] = path;
    if (
      table !== 'model_providers' ||
      path.length !== 3 ||
      !/^api_?key$/i.test(String(key)) ||
      typeof value !== 'string'
    )
      return [];
    const provider = path.slice(0, 2);
    const variable = variableNamedBy(value);
    const to = [...provider, variable === undefined ? 'experimental_bearer_token' : 'env_key'];
    const signsIn =
      value === '' || SIGN_INS.some((other) => valueAt(file.doc.data, [...provider, other]) !== undefined);
    const renaming = fixBy(file, { op: 'move', from: path, to }, { op: 'set', path: to, value: variable ?? value });
    return {
      id: 'renamed-key',
      impact: 'ignored',
      ...at(file, path),
      message: `Codex ignores ${formatKey(path)}, and never sends it.`,
      remedy: 'env_key names the variable that holds a key. experimental_bearer_token takes the key itself.',
      fixes: [signsIn ? commentingOut(file, path) : { ...renaming, activates: to }],
      isPrivate: true,
    };
  });
