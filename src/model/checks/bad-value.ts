import { formatKey } from '../../toml/keys.ts';
import type { TomlValue } from '../../toml/values.ts';
import { fits, optionsOf, wordsOf } from '../config/schema.ts';
import type { Setup } from '../config/setup.ts';
import type { Shape } from '../config/shape.ts';
import { RETIRED_POLICIES } from '../settings.ts';
import { stoppingServer } from '../subjects/mcp/checks/transport.ts';
import { listOf } from '../words.ts';
import type { Finding, Fix } from './finding.ts';
import type { Check, ConfigEntry } from './input.ts';
import { meantValue, taughtValue } from './meant-value.ts';
import { at, displacing, fixBy, givingUp, setting, shown } from './parts.ts';

const KINDS = {
  string: 'text in quotes',
  path: 'a path in quotes',
  boolean: 'true or false',
  number: 'a number',
  array: 'a list in [brackets]',
  table: 'a table',
};

function choicesOf(shape: Shape, isPolicy: boolean): string[] {
  return optionsOf(shape).flatMap((option) => {
    if (option.type === 'any' || option.type === 'either') return [];
    if (option.type === 'integer') return `a whole number${option.min === undefined ? '' : ` from ${option.min}`}`;
    if (option.type !== 'string' || !option.values) return KINDS[option.type];
    return option.values.filter((word) => !(isPolicy && RETIRED_POLICIES.has(word))).map((word) => `"${word}"`);
  });
}

/** A rule that cannot be read was more likely meant to keep something out than to let it in. */
function lastResorts({ file, path, value }: ConfigEntry, shape: Shape, setup: Setup): Fix[] {
  if (path[0] === 'mcp_servers') return stoppingServer(file, path, setup);
  const strictest = wordsOf(shape).find((word) => ['deny', 'read-only', 'on-request'].includes(word));
  if (strictest === undefined) return typeof path.at(-1) === 'string' ? [givingUp(file, path)] : [];
  const caveat = `${formatKey(path)} becomes "${strictest}", the strictest choice, in place of ${shown(path, value)}.`;
  return [{ ...fixBy(file, ...displacing(file, path, strictest)), caveat, discards: true }];
}

/** A table or a list of tables is written anew, so the old lines stay as comments, with the comments among them. */
function converting({ file, path, value }: ConfigEntry, meant: TomlValue): Fix {
  return typeof value === 'object' ? fixBy(file, ...displacing(file, path, meant)) : setting(file, path, meant);
}

export const checkValues: Check = ({ entries, setup }) =>
  entries.flatMap((entry): Finding | [] => {
    const { file, path, value, shape } = entry;
    if (!shape || fits(shape, value)) return [];
    const meant = meantValue(path, value, shape);
    const isPolicy = path[0] === 'approval_policy';
    const retired = isPolicy ? RETIRED_POLICIES.get(meant) : undefined;
    const hint = meant === undefined || typeof meant === 'object' ? '' : `Did you mean ${shown(path, meant)}? `;
    return {
      id: 'bad-value',
      impact: 'fatal',
      ...at(file, path),
      message: `${formatKey(path)} cannot be ${shown(path, value)}.`,
      remedy: retired ?? `${hint}Use ${listOf([...new Set(choicesOf(shape, isPolicy))], 'or')}.`,
      fixes: [...(meant === undefined ? [] : [converting(entry, meant)]), ...lastResorts(entry, shape, setup)],
      fromSnapshot: taughtValue(path, value) === undefined,
    };
  });
