import { basic, multiline, stringify } from '@ltd/j-toml';
import { escapeControls, fitsLiteral } from './quoting.ts';
import { TomlDate, type TomlTable, type TomlValue } from './values.ts';

type ScalarValue = Exclude<TomlValue, TomlTable | TomlValue[]>;

/** Printable ASCII but for `"` and `\`. Most values are such, and loading j-toml takes longer than the whole edit. */
const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

/** `model` is the spelling of a value that this one replaces or joins, whose quotes it takes where it can. */
export function formatScalar(value: ScalarValue, model = ''): string {
  if (value instanceof TomlDate) return value.text;
  if (typeof value === 'number') return write(value);
  if (typeof value !== 'string') return String(value);
  if (/^(?:"""|''')/.test(model)) return formatMultiline(value, model);
  if (NEEDS_NO_ESCAPE.test(value) && !model.startsWith("'")) return `"${value}"`;
  const prefersLiteral = model.startsWith("'") || (value.includes('\\') && !model.startsWith('"'));
  return prefersLiteral && fitsLiteral(value) ? write(value) : escapeControls(write(basic(value)));
}

function formatMultiline(value: string, model: string): string {
  const isLiteral = model.startsWith("'") && !/'''|(?![\n\t])\p{Cc}/u.test(value);
  const text = isLiteral ? `'''\n${value}'''` : escapeControls(write(multiline.basic(value)));
  // A line break right after the opening quotes is not part of the value.
  const opensWithBreak = /^...\r?\n/.test(model) || value.startsWith('\n');
  const spelling = opensWithBreak ? text : text.replace('\n', '');
  return model.includes('\r\n') ? spelling.replaceAll('\n', '\r\n') : spelling;
}

/** j-toml writes only whole documents. Left to its defaults, it writes a `number` as a float. */
function write(value: string | number | object): string {
  const document = stringify({ value } as Parameters<typeof stringify>[0], { newline: '\n' });
  return document.trim().slice('value = '.length);
}
