import { MASK, maskInside, maskString } from '../model/secrets.ts';

const TOKEN =
  /"""[\s\S]*?"{3,5}|'''[\s\S]*?'{3,5}|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\n]*'?|[“‘][^”’\n]*[”’]?|#[^\n]*|[^\s"'“‘#=,[\]{}]+|[\n=,[\]{}]/g;
const QUOTED = /^("""|'''|["'“‘])?([\s\S]*?)("""|'''|["'”’])?$/;
/** A run of plain trust entries, which hold no secret and can be most of a file. */
const TRUST_ENTRIES = /^((?:\[projects\.["'][^\n#]*\]\r?\ntrust_level = "\w+"\r?\n\s*){1,1000})/m;
const MAX_FLAG_LENGTH = 100;

/** Where the scanner is in the file. It forgives any fault, since broken files are shown too. */
interface Position {
  header: string[];
  key: string[];
  /** The whole path of each open array or inline table. */
  open: { bracket: string; path: string[] }[];
  reading: 'key' | 'header' | 'value';
  previous: string;
}

const at = (header: string[]): Position => ({ header, key: [], open: [], reading: 'key', previous: '' });

/** A path's last steps say what its value is. Keeping all of them would be quadratic in a hostile line. */
const joined = (path: string[], steps: string[]): string[] => [...path, ...steps].slice(-12);

const pathAt = ({ header, open, key }: Position): string[] => joined(open.at(-1)?.path ?? header, key);

function punctuate(position: Position, mark: string): void {
  const inArray = (): boolean => position.open.at(-1)?.bracket === '[';
  if (mark === '=') position.reading = 'value';
  else if (position.reading === 'header' && mark !== '\n') return;
  else if (mark === '[' && position.reading === 'key' && position.open.length === 0) {
    Object.assign(position, at([]), { reading: 'header' });
  } else {
    if (mark === '[' || mark === '{') position.open.push({ bracket: mark, path: pathAt(position) });
    if (mark === ']' || mark === '}') position.open.pop();
    position.key = [];
    position.reading = inArray() ? 'value' : 'key';
    if (!inArray()) position.previous = '';
  }
}

function maskWord(position: Position, token: string): string {
  const [, opening = '', text = '', closing = ''] = QUOTED.exec(token) ?? [];
  if (position.reading !== 'value') {
    position[position.reading] = joined(position[position.reading], opening ? [text] : text.split('.').filter(Boolean));
    return token;
  }
  if (!opening && /^(true|false|[\d_.+-]{1,12})\r?$/.test(text)) return token;
  const masked = maskString(pathAt(position), text, position.previous);
  position.previous = text.slice(0, MAX_FLAG_LENGTH);
  // Line numbers must survive, even for a secret that spans lines.
  return opening + (masked === MASK ? text.replace(/[^\r\n]+/g, MASK) : masked) + closing;
}

/** Picks between a token and its masked form. */
type Choice = (token: string, masked: string) => string;

function scan(text: string, position: Position, inComment: boolean, choose: Choice = (_, masked) => masked): string {
  // Consecutive comments are read as one text, since they often hold a table that was switched off.
  let comments: Position | undefined;
  return text.replace(TOKEN, (token) => {
    if (token.startsWith('#')) {
      if (inComment) return token;
      comments ??= { ...at(position.header), previous: position.previous };
      const [hashes = ''] = /^#+/.exec(token) ?? [];
      return choose(token, hashes + maskInside(scan(`${token.slice(hashes.length)}\n`, comments, true).slice(0, -1)));
    }
    if (token !== '\n') comments = undefined;
    if (!/^[\n=,[\]{}]$/.test(token)) return choose(token, maskWord(position, token));
    punctuate(position, token);
    return token;
  });
}

export function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

/** A config's lines for showing, with its secrets masked, those in comments too. Every line keeps its number. */
export function maskedLines(text: string): string[] {
  // A string that spans lines could hold what looks like an entry.
  const parts = /"""|'''/.test(text) ? [text] : text.split(TRUST_ENTRIES);
  const masked = parts.map((part, index) => (index % 2 ? part : scan(part, at([]), false)));
  return linesOf(masked.join('').replaceAll('\t', '    '));
}

/** Shorter secrets are too likely to be ordinary words as well. */
const MIN_KNOWN_LENGTH = 6;

/** The exact text, but for the secrets in its comments. Those in `known` are masked wherever a comment repeats them. */
export function maskComments(text: string, known: readonly string[]): string {
  const repeatable = known.filter((secret) => secret.length >= MIN_KNOWN_LENGTH);
  return scan(text, at([]), false, (token, masked) =>
    token.startsWith('#') ? repeatable.reduce((comment, secret) => comment.replaceAll(secret, MASK), masked) : token,
  );
}
