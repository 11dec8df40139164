/** A smaller table is parsed with the one that holds it. */
const LARGE_BYTES = 1000;

const isLargeTable = (value: unknown): value is object =>
  typeof value === 'object' && !Array.isArray(value) && JSON.stringify(value).length > LARGE_BYTES;

const READER = `function part(start, end, later) {
  const table = JSON.parse(bytes.toString('utf8', start, end));
  for (const key in later) {
    let value;
    Object.defineProperty(table, key, { get: () => (value ??= later[key]()) });
  }
  return table;
}`;

/**
 * A module for `data`, which lies in a file and has each large table parsed at its first use. `addFile` stores that
 * file, and returns code that reads it.
 */
export function lazyJsonModule(data: object, addFile: (content: string) => string): string {
  let content = '';
  function partFor(table: object): string {
    const large = Object.entries(table).filter(([, value]) => isLargeTable(value));
    const start = Buffer.byteLength(content);
    // The stand-ins keep the order of the keys.
    content += `${JSON.stringify({ ...table, ...Object.fromEntries(large.map(([key]) => [key, null])) })}\n`;
    const end = Buffer.byteLength(content);
    return `part(${start}, ${end}, { ${large.map(([key, value]) => `${JSON.stringify(key)}: () => ${partFor(value)}`)} })`;
  }
  const root = partFor(data);
  return `const bytes = ${addFile(content)};\n${READER}\nexport default ${root};`;
}
