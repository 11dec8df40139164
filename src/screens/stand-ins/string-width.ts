import { widthOf } from '../../report/wrap.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const COLOUR_CODE = /\x1b\[[\d;]*m/g;

/** Stands in for `string-width` in the bundle, so that Ink measures text as our own layout does. */
export default function stringWidth(text: string): number {
  return widthOf(text.replace(COLOUR_CODE, ''));
}
