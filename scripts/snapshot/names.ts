import { readFileSync } from 'node:fs';

const NAME = /^[A-Za-z_][\w.-]*$/;
const LONGEST_NAME = 70;
const WORD_RUN = /(?<![\w.-])[\w.-]+(?:[ \n]+[\w.-]+){2,}/g;
const PACKED_FIELDS = /with (?:1 element|\d+ elements)(\w+)struct /g;
const COMPOUND = /[a-z](_|[A-Z])/;

/** What the text inside a Codex binary says about its config. */
export interface Vocabulary {
  /** Every word that could be a key or an enum value. The fields of a struct, or an enum's variants, stand together. */
  names: string[];
  /** How many fields serde counts in each struct, by its name. */
  fieldCounts: Map<string, number>;
}

export function readVocabulary(binary: string): Vocabulary {
  const bytes = readFileSync(binary);
  const text = bytes.toString('latin1');
  const slices = stringSlices(bytes).filter((slice) => NAME.test(slice));
  const words = listedWords(text).filter((word) => NAME.test(word));
  const whole = new Set([...slices, ...words]);
  const sliced = new Set(slices);
  const glued = words.filter((word) => !sliced.has(word));
  const packed = [...text.matchAll(PACKED_FIELDS)].flatMap(([, run = '']) => leftovers(run, whole));
  const counts = [...text.matchAll(/struct (\w+) with (\d+) element/g)];
  // A substring keeps the whole binary in memory, which makes every later fork slow. A copy does not.
  return structuredClone({
    names: [...slices, ...words, ...glued.flatMap((word) => unglued(word, sliced)), ...packed],
    fieldCounts: new Map(counts.map(([, struct = '', count]) => [struct, Number(count)])),
  });
}

/**
 * Rust packs its strings with no separators, but a static `&str` is an address and a length, 64 bits each.
 * In the Linux build the address of a string is also its offset in the file.
 */
function stringSlices(bytes: Buffer): string[] {
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / 4));
  const slices: string[] = [];
  for (let index = 0; index < words.length; index += 2) {
    const start = words[index] ?? 0;
    const length = words[index + 2] ?? 0;
    if (words[index + 1] === 0 && words[index + 3] === 0 && length > 0 && length <= LONGEST_NAME) {
      slices.push(bytes.toString('latin1', start, start + length));
    }
  }
  return slices;
}

/** Codex also embeds lists of keys with spaces between them, which name some keys that have no static slice. */
function listedWords(text: string): string[] {
  return [...text.matchAll(WORD_RUN)]
    .map(([run]) => run.split(/\s+/))
    .filter((words) => words.filter((word) => COMPOUND.test(word)).length > words.length / 3)
    .flat();
}

/** The first word of a list is glued to the last word of the one before. Knowing either gives the other. */
function unglued(word: string, whole: Set<string>): string[] {
  return [...word].flatMap((_, cut) => {
    const halves = [word.slice(0, cut), word.slice(cut)];
    const splits =
      halves.every((half) => half.length > 2 && /^[a-z]/i.test(half)) && halves.some((half) => whole.has(half));
    return splits ? halves.filter((half) => !whole.has(half) && COMPOUND.test(half)) : [];
  });
}

/**
 * Some fields appear only packed together, between serde's messages. What is left of such a run once the known names
 * are cut out is a new name, or the start or end of one.
 */
function leftovers(run: string, whole: Set<string>): string[] {
  const pieces = [''];
  for (let at = 0; at < run.length; ) {
    const prefixes = Array.from({ length: LONGEST_NAME }, (_, length) => run.slice(at, at + length));
    const known = prefixes.findLast((prefix) => whole.has(prefix) && COMPOUND.test(prefix));
    if (known) pieces.push(known, '');
    else pieces[pieces.length - 1] += run.charAt(at);
    at += known?.length ?? 1;
  }
  return pieces
    .flatMap((piece, index) =>
      piece && !whole.has(piece) ? [piece, (pieces[index - 1] ?? '') + piece, piece + (pieces[index + 1] ?? '')] : [],
    )
    .filter((name) => /^[a-z0-9]+(_[a-z0-9]+)+$/.test(name) && name.length <= LONGEST_NAME);
}

/** The other names that have one of these keys close by on both sides. */
export function namesAmong(names: string[], keys: string[]): string[] {
  const known = new Set(keys);
  const hasKey = (from: number, to: number): boolean => names.slice(from, to).some((name) => known.has(name));
  const among = names.filter((name, at) => !known.has(name) && hasKey(at - 3, at) && hasKey(at + 1, at + 4));
  return [...new Set(among)];
}

/** The seeds, and every name that passes the test and stands within two places of one that did. */
export function growFrom(names: string[], seeds: string[], passes: (name: string) => boolean): string[] {
  const found = new Set(seeds);
  const positions = new Set(names.flatMap((name, index) => (found.has(name) ? [index] : [])));
  for (const position of positions) {
    for (const index of [position - 2, position - 1, position + 1, position + 2]) {
      const name = names[index];
      if (name === undefined || !(found.has(name) || passes(name))) continue;
      found.add(name);
      positions.add(index);
    }
  }
  return [...found];
}
