import { formatKey } from '../../../toml/keys.ts';
import { isTable, type KeyPath, newTable, type TomlTable, type TomlValue } from '../../../toml/values.ts';
import { fits, keysAt, lackedBy, walkConfig } from '../../config/schema.ts';
import type { HooksFile, Setup } from '../../config/setup.ts';

export function hooksFiles({ userHooks, project }: Setup): HooksFile[] {
  return [userHooks, ...project.folders.map(({ hooks }) => hooks)];
}

const TOKEN = /"(?:\\.|[^"\\])*"(\s*:)?|[{}[\],\n]/g;

/** The line on which the key or item at `path` starts, in text that is valid JSON. */
export function jsonLineOf({ text = '' }: HooksFile, path: KeyPath): number | undefined {
  const here: (string | number)[] = [];
  let line = 1;
  for (const [token, colon] of text.matchAll(TOKEN)) {
    const last = here.at(-1);
    if (colon) here.splice(-1, 1, JSON.parse(token.slice(0, -colon.length)));
    if ((colon || token === '{') && here.length === path.length && here.every((step, at) => step === path[at]))
      return line;
    if (token === '{' || token === '[') here.push(token === '[' ? 0 : '');
    else if (token === '}' || token === ']') here.pop();
    else if (token === ',' && typeof last === 'number') here.splice(-1, 1, last + 1);
    else if (token === '\n') line++;
  }
  return undefined;
}

/** With whole numbers as TOML has them, so that the config's schema can judge them. */
function asToml(value: TomlValue): TomlValue {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (Array.isArray(value)) return value.map(asToml);
  return isTable(value) ? newTable(Object.entries(value).map(([key, inner]) => [key, asToml(inner)])) : value;
}

interface Refusal {
  path: KeyPath;
  /** A clause. */
  cause: string;
  remedy: string;
}

/** Why Codex drops the whole of a `hooks.json` that is valid JSON. */
export function refusalOf({ data, otherKeys = [] }: HooksFile): Refusal | undefined {
  const stray = otherKeys.find((key) => key !== 'description');
  if (stray !== undefined) {
    return keysAt(['hooks']).includes(stray)
      ? { path: [stray], cause: `${stray} is at the top`, remedy: 'Wrap the events in { "hooks": { … } }.' }
      : {
          path: [stray],
          cause: `it has the key ${JSON.stringify(stray)}`,
          remedy: 'Keep only "hooks" and "description" at the top.',
        };
  }
  let refusal: Refusal | undefined;
  walkConfig(asToml(data) as TomlTable, (path, value, shape) => {
    if (!shape || path[1] === 'state') return;
    const [lacked] = isTable(value) ? lackedBy(value, shape) : [];
    const cause = !fits(shape, value) ? 'has a value that Codex does not take' : lacked && `has no ${lacked}`;
    const remedy = 'A hook is { "type": "command", "command": "…" }, in the list "hooks" of a group.';
    if (cause) refusal ??= { path, cause: `${formatKey(path)} ${cause}`, remedy };
  });
  return refusal;
}
