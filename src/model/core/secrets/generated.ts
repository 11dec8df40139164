import { memoizeByText } from '../../../toml/memoize.ts';

/** For each letter from a to z, the letters that often follow it in words. Any other pair suggests random text. */
const FOLLOWERS = [
  'abcdfgiklmnprstuvwyz aeijlorsuy acehiklorstuy abdeilorsu abcdefghiklmnopqrstuvwxy aefilortuy aeghilnoprsu',
  'aeimortu abcdefgklmnoprstvxz aeosu aeisu abdeilmopstuy abceilmopsuy acdefgiklnopstuvy abcdfgiklmnoprstuvwx',
  'aehilmoprstuy lu acdefgiklmnorstuvy acefhiklmopqstuy acdehiloprstuwy abcdefgilmnprst aeio aehinors aceipt eilmnopst aeiou',
].flatMap((row) => row.split(' '));

const HEX = /(?<![a-f\d])(?=\d+[a-f]|[a-f]+\d)[a-f\d]{16}/i;
const UUID = /(?!0{8})[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}/i;
/** Matches a licence key, whose groups such as `A1B2-C3D4` are each too short to look random alone. */
const GROUPS = /^(?=.*[A-Z]\d)(?=.*\d[A-Z])([A-Z\d]{4,6}-){3,}[A-Z\d]{4,6}$/;
/** Text that looks random but is no secret: acronyms, numbers, model sizes such as `8x22B`, short commit hashes. */
const ORDINARY_RUN = /^([a-z\d]{1,4}|[A-Z\d]{1,4}|v?\d+|\d+x\d+[a-zA-Z]?|g?[a-f\d]{7,12})$/;
const MIN_LENGTH = 10;

/** Whether the text has enough unusual letter pairs to be random. Random text has about 60%, and names under 10%. */
const isDense = (surprises: number, { length }: string): boolean => length >= MIN_LENGTH && surprises >= 3 + length / 6;

const isDigit = (character: string): boolean => character <= '9';
const isLower = (character = ''): boolean => character >= 'a';

/** Whether the character at `index` and the previous one form a pair that is rare in words and camelCase names. */
function isSurprise(run: string, index: number): boolean {
  const [before, here] = [run.charAt(index - 1), run.charAt(index)];
  if (isDigit(before) || isDigit(here)) return isDigit(before) !== isDigit(here);
  const startsWord = !isLower(here) && isLower(run[index + 1]) && isLower(run[index + 2]);
  if (startsWord) return false;
  const isOddCase = isLower(before) ? !isLower(here) : isLower(here) && !isLower(run[index + 1]);
  return isOddCase || !FOLLOWERS[Number.parseInt(before, 36) - 10]?.includes(here.toLowerCase());
}

function surprisesIn(run: string): number {
  let count = 0;
  for (let index = 1; index < run.length; index++) count += Number(isSurprise(run, index));
  return count;
}

/** Whether the word, or a part of it, looks randomly generated and not written by a person. */
export const looksRandom = memoizeByText((word): boolean => {
  if (word.length < MIN_LENGTH) return false;
  if (HEX.test(word) || UUID.test(word) || GROUPS.test(word)) return true;
  // Names and paths use only separators such as `-` and `/`. Signs such as `!` inside a word suggest a password.
  let total = word.match(/\w[!#$%&*?^~]+(?=\w)/g)?.length ?? 0;
  const hasMarks = total > 0;
  for (const run of word.split(/[^A-Za-z\d]+/)) {
    const count = !hasMarks && ORDINARY_RUN.test(run) ? 0 : surprisesIn(run);
    if (isDense(count, run)) return true;
    total += count;
  }
  return isDense(total, word);
});
