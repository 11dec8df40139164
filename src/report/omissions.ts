import type { LeftBehind } from '../model/bundle/collect.ts';
import type { Omission } from '../model/core/config/codex-state.ts';
import { maskKey } from '../model/core/secrets/mask.ts';
import type { StandIn } from '../model/core/secrets/stand-ins.ts';
import { formatKey } from '../toml/keys.ts';
import { dim, indented, type Line, table } from './line.ts';

export function omissionsJson(omissions: readonly Omission[]): object[] {
  return omissions.map(({ path, kind, reason }) => ({ key: maskKey(path), kind, reason }));
}

export function omissionLines(omissions: readonly Omission[]): Line[] {
  return indented(table(omissions.map(({ path, reason }) => [formatKey(maskKey(path)), dim(reason)])));
}

const HOLDS: Record<StandIn['holds'], string> = {
  value: 'the value of',
  token: 'the bare token in',
  header: 'the whole header',
};

export function standInsJson(standIns: readonly StandIn[]): object[] {
  return standIns.map(({ variable, path, namedAt, holds }) => ({ name: variable, key: path, namedIn: namedAt, holds }));
}

/** Tells the user what an export left out, and which environment variables replace its secrets. */
export function removalLines(leftOut: readonly Line[], standIns: StandIn[]): Line[] {
  const rows = standIns.map(({ variable, path, holds }) => [variable, dim(`${HOLDS[holds]} ${formatKey(path)}`)]);
  return [
    ...(leftOut.length > 0 ? ['Left out:', ...leftOut] : []),
    ...(standIns.length > 0 ? ['Set these variables wherever the export is used:', ...indented(table(rows))] : []),
  ];
}

export const partName = ({ file, what }: LeftBehind): string => (what ? `${file}: ${what}` : file);

export function leftBehindLines(leftBehind: readonly LeftBehind[]): Line[] {
  return indented(table(leftBehind.map((part) => [partName(part), dim(part.reason)])));
}

export function omissionsInFile(file: string, omissions: readonly Omission[]): LeftBehind[] {
  return omissions.map(({ path, reason }) => ({ file, what: formatKey(maskKey(path)), reason }));
}
