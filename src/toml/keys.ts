import type { KeyPath } from './values.ts';

/** Whether the text can go in a single-quoted TOML string, which has no escapes. */
export function fitsLiteral(text: string): boolean {
  return !/['\p{Cc}]/u.test(text);
}

/** Escapes the control characters that TOML allows raw in double quotes, but that a terminal would act on. */
export function escapeControls(quoted: string): string {
  return quoted.replace(/[\t\x7f-\x9f]/g, (character) =>
    character === '\t' ? '\\t' : `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`,
  );
}

/** Formats one name of a dotted key: bare if possible, or in single quotes if that avoids doubling backslashes. */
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

/** Drops the array indexes from a path, since headers and dotted keys contain only names. */
export function namesOf(path: KeyPath): string[] {
  return path.filter((step) => typeof step === 'string');
}

/** The part of `path` before its first array position. */
export function keyPart(path: KeyPath): string[] {
  const position = path.findIndex((step) => typeof step === 'number');
  return namesOf(position === -1 ? path : path.slice(0, position));
}
