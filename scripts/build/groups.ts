/**
 * Modules that many commands import and few call, by the name of the chunk that they get. A chunk loads only when one
 * of its exports is read.
 */
const APART: Record<string, RegExp> = {
  // Only an edit or a fault needs it.
  'syntax-tree': /toml-eslint-parser|eslint-visitor-keys|src\/toml\/syntax-tree/,
  // The package opens standard output as it loads.
  colours: /picocolors|src\/report\/colours/,
  secrets: /src\/model\/secrets\//,
  // A first screen reads a name from each of these two, and no other table.
  'field-names': /src\/model\/subjects\/(field|(environment|providers)\/fields)\.ts/,
  fields: /src\/model\/subjects\/(\w+\/)?fields\.ts/,
  // A newcomer's first screen needs neither of these, and the home screen needs no JSON.
  json: /jsonc-parser|src\/model\/(loose-json|config\/json-(edits|text)|subjects\/mcp\/json\/)/,
  home: /src\/model\/(wizard\/(home\/|changes|key-settings)|subjects\/(\w+\/form|mcp\/paste)\.ts)/,
};

export const GROUPS = Object.entries(APART).map(([name, pattern]) => ({
  name,
  test: (path: string): boolean => pattern.test(path.replaceAll('\\', '/')),
}));
