import picocolors from 'picocolors';
import type { Tone } from './line.ts';

const { dim, bold, green, red, yellow, cyan, inverse } = picocolors.createColors(true);

export const COLOURS: Record<Tone, (text: string) => string> = {
  dim,
  bold,
  good: green,
  bad: red,
  warn: yellow,
  accent: cyan,
  caret: inverse,
};
