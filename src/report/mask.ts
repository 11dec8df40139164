import { isScript, isTextDocument } from '../model/core/config/files.ts';
import { PROJECTS_KEY, TRUST_LEVEL } from '../model/core/keys/trust.ts';
import { withArgument } from '../model/core/secrets/free-text.ts';
import { isReference, isShortNumber } from '../model/core/secrets/harmless.ts';
import { hideLines, MASK, maskInside, maskKey, maskName, maskString } from '../model/core/secrets/mask.ts';
import { maskRules } from '../model/subjects/rules/index.ts';

/** Splits TOML into tokens. Consecutive comment lines are one token, as they often hold a disabled table. */
const TOKEN =
  /"""[\s\S]*?"{3,5}|'''[\s\S]*?'{3,5}|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\n]*'?|[“‘][^”’\n]*[”’]?|#[^\n]*(?:\n\s*#[^\n]*)*|[^\s"'“‘#=,[\]{}]+|[\n=,[\]{}]/g;
const QUOTED = /^("""|'''|["'“‘])?([\s\S]*?)("""|'''|["'”’])?$/;
/** Matches consecutive `[projects."…"]` tables with only a trust level. They hold no secret, so masking skips them. */
const TRUST_ENTRIES = new RegExp(
  String.raw`^((?:\[${PROJECTS_KEY}\.["'][^\n#]*\]\r?\n${TRUST_LEVEL} = "\w+"\r?\n\s*){1,1000})`,
  'm',
);

/** The state of the scanner that masks TOML. It tolerates any syntax fault, since broken files are shown too. */
interface TomlPosition {
  header: string[];
  key: string[];
  /** The arrays and inline tables that are open here, each with its full key path. */
  open: { bracket: string; path: string[] }[];
  reading: 'key' | 'header' | 'value';
  /** The earlier items of the current array, kept because a flag such as `--token` makes the next item a secret. */
  previous: string;
}

const startOfTable = (header: string[]): TomlPosition => ({ header, key: [], open: [], reading: 'key', previous: '' });

/** Joins two key paths and keeps only the last 12 names, which is enough to spot a secret and keeps masking fast. */
const joined = (path: string[], steps: string[]): string[] => [...path, ...steps].slice(-12);

const pathAt = ({ header, open, key }: TomlPosition): string[] => joined(open.at(-1)?.path ?? header, key);

const inArray = ({ open }: TomlPosition): boolean => open.at(-1)?.bracket === '[';

function punctuate(position: TomlPosition, mark: string): void {
  if (mark === '=') position.reading = 'value';
  else if (position.reading === 'header' && mark !== '\n') return;
  else if (mark === '[' && position.reading === 'key' && position.open.length === 0) {
    Object.assign(position, startOfTable([]), { reading: 'header' });
  } else {
    if (mark === '[' || mark === '{') position.open.push({ bracket: mark, path: pathAt(position) });
    if (mark === ']' || mark === '}') position.open.pop();
    position.key = [];
    position.reading = inArray(position) ? 'value' : 'key';
    if (!inArray(position)) position.previous = '';
  }
}

function maskWord(position: TomlPosition, token: string, inComment: boolean): string {
  const [, opening = '', text = '', closing = ''] = QUOTED.exec(token) ?? [];
  if (position.reading !== 'value') {
    const table = position.reading === 'header' ? position.header : pathAt(position);
    const steps = opening ? [text] : text.split(/[.:]/).filter(Boolean);
    position[position.reading] = joined(position[position.reading], steps);
    if (opening) return opening + maskName(table, text) + closing;
    if (position.reading === 'header')
      return maskKey([...table, ...text.split('.')])
        .slice(table.length)
        .join('.');
    // Mask keys too, since a secret that was pasted on a line of its own looks like a key.
    return inComment ? token : maskInside(token);
  }
  // After a placeholder, as in `# TOKEN=... is needed`, the remaining words are prose and not the key's value.
  if (!opening && isReference(text)) position.key = [];
  if (!opening && (text === 'true' || text === 'false' || isShortNumber(text))) return token;
  const isItem = inArray(position) || position.previous !== '';
  const masked = maskString([...pathAt(position), ...(isItem ? [0] : [])], text, position.previous);
  if (isItem) position.previous = withArgument(position.previous, text);
  return opening + (masked === MASK ? hideLines(text) : masked) + closing;
}

/** Masks the secrets in consecutive comment lines, by removing each `#` and scanning the rest as TOML. */
function maskCommentRun(run: string, { header, previous }: TomlPosition): string {
  const lines = run.split('\n');
  const marks = lines.map((line) => /^\s*#[# ]*/.exec(line)?.[0] ?? '');
  const text = lines.map((line, index) => line.slice(marks[index]?.length)).join('\n');
  return maskInside(scan(text, { ...startOfTable(header), previous }, true))
    .split('\n')
    .map((line, index) => marks[index] + line)
    .join('\n');
}

/** Masks the secrets in `text`. For each token, `choose` decides whether to keep the original or the masked form. */
function scan(
  text: string,
  position: TomlPosition,
  inComment: boolean,
  choose = (_: string, masked: string) => masked,
): string {
  return text.replace(TOKEN, (token, offset: number) => {
    if (token.startsWith('#')) return inComment ? token : choose(token, maskCommentRun(token, position));
    if (/^[\n=,[\]{}]$/.test(token)) {
      punctuate(position, token);
      return token;
    }
    const masked = choose(token, maskWord(position, token, inComment));
    // Treat a colon as `=`, for pasted JSON or YAML. In a comment, only a colon after a quoted key counts.
    const endsKey = position.reading === 'key' && token.endsWith(':') && (!inComment || text[offset - 1] === '"');
    if (endsKey) punctuate(position, '=');
    return masked;
  });
}

export function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

/** Matches a repeated control character, such as NUL bytes after a crash. The run is shown once, with a count. */
const CONTROL_RUN = /([^\n -~\xa0-\uffff])\1{3,}/g;

/** Matches a table header. Masking can start at any header, since earlier lines do not affect what is secret below. */
const HEADER = /^\[\[?[A-Za-z_][\w-]*[.\]]/;

/** Blanks every line above the table that contains line `from`, so that no time is spent on masking those lines. */
function blankedBefore(text: string, from: number): string {
  const lines = text.split('\n');
  const start = lines.findLastIndex((line, index) => index <= from && HEADER.test(line));
  return start > 0 ? '\n'.repeat(start) + lines.slice(start).join('\n') : text;
}

/** Splits a config into lines and masks its secrets. To save time, lines before index `from` may come back empty. */
export function maskedLines(text: string, from = 0): string[] {
  // Scan the whole text if it has a multi-line string, since a line in that string could look like a table header.
  const parts = /"""|'''/.test(text) ? [text] : blankedBefore(text, from).split(TRUST_ENTRIES);
  const masked = parts.map((part, index) => (index % 2 ? part : scan(part, startOfTable([]), false)));
  return shownLines(masked.join(''));
}

/** Splits any kind of file, such as rules, instructions or a script, into lines and masks its secrets. */
export function maskedFileLines(path: string, text: string, from = 0): string[] {
  if (path.endsWith('.rules')) return shownLines(maskRules(text, from));
  if (isTextDocument(path) || isScript(path, text)) return shownLines(maskInside(text));
  return maskedLines(/\.ya?ml$/.test(path) ? maskInside(text) : text, from);
}

function shownLines(text: string): string[] {
  const spaced = text.replaceAll('\t', '    ');
  return linesOf(spaced.replace(CONTROL_RUN, (run, character: string) => `${character}×${run.length}`));
}

/** Shorter secrets are not searched for in comments, since they could match ordinary words. */
const MIN_KNOWN_LENGTH = 6;

/** Masks secrets only inside comments: whatever looks like a secret, and any text that is listed in `known`. */
export function maskComments(text: string, known: readonly string[]): string {
  const repeatable = known.filter((secret) => secret.length >= MIN_KNOWN_LENGTH);
  return scan(text, startOfTable([]), false, (token, masked) =>
    token.startsWith('#') ? repeatable.reduce((comment, secret) => comment.replaceAll(secret, MASK), masked) : token,
  );
}
