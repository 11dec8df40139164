const LINE_WIDTH = 140;

/** JSON with sorted keys, in which whatever fits takes one line. An empty list or table is left out. */
export function formatJson(value: unknown, indent = ''): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const inner = `${indent} `;
  const parts = Array.isArray(value)
    ? value.map((item) => formatJson(item, inner))
    : Object.entries(value)
        .filter(([, child]) => !isEmpty(child))
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([key, child]) => `${JSON.stringify(key)}:${formatJson(child, inner)}`);
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const line = `${open}${parts.join(',')}${close}`;
  if (line.length <= LINE_WIDTH) return line;
  return `${open}\n${parts.map((part) => inner + part).join(',\n')}\n${indent}${close}`;
}

function isEmpty(value: unknown): boolean {
  return value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}
