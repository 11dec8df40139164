import { escapeControls, fitsLiteral } from './quoting.ts';
import type { KeyPath } from './values.ts';

/** One step of a dotted key: bare where possible, and a literal string where that spares doubled backslashes. */
export function formatName(name: string): string {
  if (/^[\w-]+$/.test(name)) return name;
  return name.includes('\\') && fitsLiteral(name) ? `'${name}'` : escapeControls(JSON.stringify(name));
}

/** A path as a dotted key, with array positions as `[0]`. Safe to print in a terminal. */
export function formatKey(path: KeyPath): string {
  return path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${formatName(step)}`))
    .join('');
}

/** The steps that a header or dotted key spells out: array positions are implied there. */
export function namesOf(path: KeyPath): string[] {
  return path.filter((step) => typeof step === 'string');
}

/** The key that holds what is at `path`: the steps before the first array position. */
export function keyPart(path: KeyPath): string[] {
  const position = path.findIndex((step) => typeof step === 'number');
  return namesOf(position === -1 ? path : path.slice(0, position));
}
