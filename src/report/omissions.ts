import type { Omission } from '../model/config/machine-state.ts';
import { formatKey } from '../toml/keys.ts';
import { dim, indented, type Line, table } from './line.ts';

export function omissionsJson(omissions: readonly Omission[]): object[] {
  return omissions.map(({ path, kind, reason }) => ({ key: path, kind, reason }));
}

export function omissionLines(omissions: readonly Omission[]): Line[] {
  return indented(table(omissions.map(({ path, reason }) => [formatKey(path), dim(reason)])));
}
