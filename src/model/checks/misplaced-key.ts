import { formatKey } from '../../toml/keys.ts';
import { entriesAt, isTable, valueAt } from '../../toml/values.ts';
import { fits, keysAt, optionsOf, shapeAt } from '../config/schema.ts';
import type { Finding } from './finding.ts';
import type { Check, ConfigEntry } from './input.ts';
import { at, givingUp, moving } from './parts.ts';
import { stopsCodex } from './unknown-key.ts';

/** Tables in which a name such as `model` can be meant as it stands. */
const OWN_NAMES = /^(agents\.[^.]+|desktop(\..*)?|responses_api_metadata|otel\..*|.*\.query_params)$/;
const GUIDE_TABLES = ['env', 'telemetry', 'updates'];

/** In TOML a key belongs to the header above it, so one added at the end of a file lands in the last table. */
function isStranded({ file, path, value, shape }: ConfigEntry): boolean {
  const parent = path.slice(0, -1);
  const key = String(path.at(-1));
  const top = parent.length > 0 ? shapeAt([key]) : undefined;
  if (!top || top.type === 'any' || OWN_NAMES.test(parent.join('.'))) return false;
  if (isTable(value) ? key !== 'approval_policy' : optionsOf(top).every(({ type }) => type === 'table')) return false;
  if (!shape) return true;
  if (!fits(shape, value)) return fits(top, value);
  const isUnderHeader = file.doc.originOf(parent)?.isHeader === true;
  return !keysAt(parent).includes(key) && isUnderHeader && fits(top, value);
}

function withGuideTables(entry: ConfigEntry): ConfigEntry[] {
  const { file, path, value } = entry;
  if (path.length > 1 || !GUIDE_TABLES.includes(String(path[0]))) return [entry];
  return entriesAt(value, []).map(([key, inner]) => ({ file, path: [...path, key], value: inner, shape: undefined }));
}

export const checkMisplacedKeys: Check = ({ entries }) =>
  entries
    .flatMap(withGuideTables)
    .filter(isStranded)
    .map(({ file, path, value, shape }): Finding => {
      const key = String(path.at(-1));
      const isFatal = shape ? !fits(shape, value) : stopsCodex(path, value);
      const isSetAbove = valueAt(file.doc.data, [key]) !== undefined;
      // A variable that Codex does pass on is only given up for a setting that is missing above.
      const move = moving(file, path, [key]);
      const fixes = isSetAbove && shape && !isFatal ? [] : [isSetAbove ? move : { ...move, activates: [key] }];
      const cause = `${key} is below [${formatKey(path.slice(0, -1))}]`;
      return {
        id: 'misplaced-key',
        impact: isFatal ? 'fatal' : 'ignored',
        ...at(file, path),
        message: isFatal ? `${cause}.` : `${cause}, so it is not read as that setting.`,
        remedy: isSetAbove
          ? `${move.caveat ?? 'It is set at the top too.'} Keep one, there.`
          : 'Move it above the first table.',
        cause: isSetAbove ? undefined : `${file.path} ${formatKey(path.slice(0, -1))}`,
        fixes: isFatal ? [...fixes, givingUp(file, path)] : fixes,
      };
    });
