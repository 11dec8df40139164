/**
 * The modules that share a chunk, by its name. A chunk loads only when one of its exports is read, so most of these hold
 * what many commands import and few call.
 */
const CHUNKS: Record<string, RegExp> = {
  // Nearly every command needs these three, and one chunk loads faster than ten. The stand-in for `node:process` is
  // named, or execa's chunk would take it along.
  printing: /^\0process|src\/(model\/core\/failure|report\/line|system\/(errors|terminal))\.ts/,
  reading:
    /smol-toml|src\/(toml\/(parse|values|keys|limits|scan|errors|memoize)|model\/core\/(machine|versions|config\/(setup|files|delivered))|system\/(host|read|load|delivered|locate-codex))\.ts/,
  resolving:
    /src\/(toml\/edits|model\/core\/(schema|sandbox\/policy|config\/(resolve|layers|requirements|trust|approval|access)))\.ts/,
  // Only a fault or a date needs it.
  'syntax-tree': /toml-eslint-parser|eslint-visitor-keys|src\/toml\/syntax-tree/,
  // The package opens standard output as it loads.
  colours: /picocolors|src\/report\/colours/,
  // The prompts use it too, and must not load execa for it.
  'signal-exit': /signal-exit\/dist/,
  // Only an export or an import needs the other two files, and one of them builds its patterns as it loads.
  secrets: /src\/model\/core\/secrets\/(?!written|stand-ins)/,
  // A first screen reads a value from each of these tables. The build inlines the names of keys.
  'first-keys': /src\/model\/core\/keys\/(row|common|environment|providers|approval)\.ts/,
  keys: /src\/model\/core\/keys\//,
  // `explain` lists hooks, and must not load their checks for that.
  hooks: /src\/model\/(core\/checks\/fixes|subjects\/hooks\/(events|handlers|json-file|loaded|trust))\.ts/,
  // A module that declares a check runs `defineCheck` as it loads, which must not load the checks of other subjects.
  'check-parts': /src\/model\/core\/checks\/(check|common)\.ts/,
  // Every question is built from these, and must not load the checks and rules that the bundler would put beside them.
  questions: /src\/model\/core\/forms\/(answers|question|input|run|items)\.ts/,
  // A newcomer's first screen needs neither of these, and the home screen needs JSON only to read a `hooks.json`.
  json: /jsonc-parser|src\/model\/(core\/config\/json-text|subjects\/mcp\/json\/)/,
  'later-steps':
    /src\/model\/(wizard\/questions\/|subjects\/(access\/([\w-]*questions|preview)|approval\/questions)\.ts)/,
  home: /src\/model\/(wizard\/home\/|(core\/forms\/(key-|setting-)\w+|subjects\/\w+\/form)\.ts)/,
};

/** Packages that get a chunk each, together with the packages that they import. */
const PACKAGES = ['execa', 'minimatch'];

const matching = (pattern: RegExp) => (path: string) => pattern.test(path.replaceAll('\\', '/'));

export const GROUPS = [
  ...Object.entries(CHUNKS).map(([name, pattern]) => ({ name, test: matching(pattern) })),
  ...PACKAGES.map((name) => ({
    name,
    test: matching(new RegExp(`node_modules/${name}/`)),
    includeDependenciesRecursively: true,
  })),
];
