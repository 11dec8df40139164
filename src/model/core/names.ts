import { UsageFailure } from './failure.ts';

export function checkModelName(name: string): string {
  if (/^[^\s\p{Cc}]+$/u.test(name)) return name;
  throw new UsageFailure(`"${name}" cannot be the name of a model.`, 'Give one word. `codex-setup models` lists them.');
}

export const isWebAddress = (text: string): boolean => /^https?:\/\/[^\s/]\S*$/i.test(text) && URL.canParse(text);

/** Returns the text if it is an http(s) URL, or throws. The error omits the text, since a URL can hold a secret. */
export function checkWebAddress(text: string): string {
  if (isWebAddress(text)) return text;
  throw new UsageFailure('That is not a web address.', 'Start it with https:// or http://.');
}

/** `base` if that name is free, or else `base` with the lowest number that makes it free, as in `docs-2`. */
export function freeName(base: string, isTaken: (name: string) => boolean, separator = '-'): string {
  let name = base;
  for (let count = 2; isTaken(name); count++) name = `${base}${separator}${count}`;
  return name;
}
