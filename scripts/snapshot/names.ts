import { readFileSync } from 'node:fs';

const NAME = /^[A-Za-z_][\w.-]*$/;
const LONGEST_NAME = 70;
const WORD_RUN = /(?<![\w.-])[\w.-]+(?:[ \n]+[\w.-]+){2,}/g;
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
  const counts = [...text.matchAll(/struct (\w+) with (\d+) element/g)];
  return {
    names: [...stringSlices(bytes), ...listedWords(text)].filter((name) => NAME.test(name)),
    fieldCounts: new Map(counts.map(([, struct = '', count]) => [struct, Number(count)])),
  };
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
