import { isAddress, isFilePath, isPackage, isReference } from './harmless.ts';
import { matchesOf, secretSpans } from './spans.ts';

/** The words for a password, in the languages that people most often write their notes in. */
const PASSWORD =
  'pass(?:word|wd|phrase|code|wort)?|pwd?|kennwort|mot de passe|contraseña|senha|wachtwoord|пароль|密码|密碼|口令|パスワード|비밀번호';

/** Matches a word that may introduce a password, also at the end of a name such as `DB_PASSWORD` or `basicAuth`. */
const CUE = new RegExp(
  `(?:${PASSWORD}|secret|token|api[-_ ]?key|credentials?|log-?in|auth|identified by|密钥)(?![a-z])`,
  'gi',
);

/** Matches a label and a quoted password, with any Markdown between them, as in `**Password:** "hunter22"`. */
const LABELLED = new RegExp(`(?<![a-z])(?:${PASSWORD})[*_ ]*[:：][*_ ]*[\`"'](?<secret>[^\\s\`"']{6,})[\`"']`, 'dgi');

const HEADING = new RegExp(`^\\W*(?:\\w+ )?(?:${PASSWORD}|secret|token|api[-_ ]?key)\\W*$`, 'i');

/** Matches technical terms such as `sha256` or `utf-8`, which mix letters and digits but are not passwords. */
const TERM =
  /^(?:\d?[A-Za-z]{1,12}|(?:[A-Za-z]+[-_./])*(?:sha|base|utf|oauth|argon|pbkdf|aes|rsa|ed|[her]s|x|v|ipv|http|python|u?int|float|auth|k|s|ec|rfc)-?\d+[a-z]{0,3}(?:[-_./][A-Za-z]+)*|\d+[-_]?[A-Za-z]+)$/i;

const isValue = (word: string): boolean =>
  !/^[$<{%#-]|^[A-Z_\d]+_[A-Z_\d]+$|[({[]|\*{3}|x{4}|\.{3}/.test(word) &&
  !isReference(word) &&
  !isFilePath(word) &&
  !isAddress(word);

/** Whether a word is one that a person would choose as a password: letters mixed with digits or signs. */
const looksChosen = (word: string): boolean =>
  /^(?=.*[A-Za-z]{2})(?=.*\d|.*\w[!#$%&*^]\w)[!-~]{6,}$/.test(word) &&
  isValue(word) &&
  !TERM.test(word) &&
  !isPackage(word);

/** The most characters between a word such as "password" and the password itself. */
const REACH = 60;

/** Whether a word such as "password" is followed by a likely password, in quotes or after `:`, `/` or `|`. */
function followsCue(line: string): boolean {
  return matchesOf(line, CUE).some(({ 0: cue, index }) => {
    const rest = line.slice(index + cue.length, index + cue.length + 2 * REACH);
    const values = rest.matchAll(
      /(?:["'`]|(?:：|:-|:=|^[^\s=]{0,3} ?[:|]|^>|^ (?:is|are) \w+:| \/ )[*_ ]*)([^\s"'`|,;<。，]+?)(?=[*_.)}]*(?:[\s"'`|,;<。，]|$))/g,
    );
    // After "secret" or "token", a word such as `db-main-01` is probably the secret's name and not its value.
    const isName = (word: string): boolean =>
      /^[a-z]+([-_][a-z]*\d*)+$/.test(word) && !new RegExp(PASSWORD, 'i').test(cue);
    return [...values].some(({ 1: word = '', index: at }) => at < REACH && looksChosen(word) && !isName(word));
  });
}

/** Finds passwords that a person has written down in prose, tables or code. Returns their line numbers. */
export function passwordLines(text: string): number[] {
  let columns: number[] = [];
  return text.split('\n').flatMap((line, index) => {
    const cells = line
      .split(line.includes('|') ? '|' : /[,\t]/)
      .map((cell) => cell.replace(/^[\s*`"]+|[\s*`"]+$/g, ''));
    const inColumn = columns.some((column) => looksChosen(cells[column] ?? ''));
    if (cells.length === 1) columns = [];
    else if (columns.length === 0) columns = cells.flatMap((cell, column) => (HEADING.test(cell) ? column : []));
    return inColumn ||
      followsCue(line) ||
      /\bPIN\b.{0,40}(:| is) \d{4,8}\b/.test(line) ||
      secretSpans(line, LABELLED, isValue).length > 0
      ? index + 1
      : [];
  });
}
