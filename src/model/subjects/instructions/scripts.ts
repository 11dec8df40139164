import { matchesWildcards } from '../../core/words.ts';

/** The text of each script in `package.json`, and of each target and variable in the Makefile, by name. */
export type Scripts = Record<ScriptKind | 'variables', Map<string, string>>;
export type ScriptKind = 'node' | 'make';

/** Parses a Makefile without expanding variables. `all: a b` is recorded as if `all` ran the command `make a b`. */
export function readMakefile(text: string): Omit<Scripts, 'node'> {
  const [make, variables] = [new Map<string, string>(), new Map<string, string>()];
  const add = (map: Map<string, string>, name: string, more: string) =>
    map.set(name, `${map.get(name) ?? ''}${more}\n`);
  let targets: string[] = [];
  const unfolded = text.replace(/^\uFEFF/, '').replace(/\\\r?\n/g, ' ');
  for (const line of unfolded.split(/\r?\n/)) {
    const [, variable, value = ''] = /^(?:export |override )?([\w.-]+)\s*[:?+!]{0,3}=(.*)/.exec(line) ?? [];
    const [, names, needs = ''] = /^([\w$][^:=#]{0,200})::?(?!:*=)([^#]*)/.exec(line) ?? [];
    if (variable) add(variables, variable, value);
    else if (names) targets = names.trim().split(/\s+/);
    const step = names && !variable ? `make ${needs}` : /^\t(?!\s*@?(#|echo ))/.test(line) && line;
    if (step) for (const target of targets) add(make, target, step);
  }
  return { make, variables };
}

const anyWord = (...forms: string[]): RegExp => new RegExp(`(?<![^\\s"'@(;&|])(${forms.join('|')})(?![^\\s"');&|])`);

/** Matches words which suggest that a script publishes, deploys, serves, watches or waits for input. */
const MORE_THAN_CHECKS = anyWord(
  '((?!\\S*(test|spec)s?/)[\\w./]*/|\\w+:)?(publish|deploy|upload|serve|watch)([:_-]\\w+)*(\\.(sh|[cm]?js|ts|py))?',
  '(semantic-|gh |run |goreleaser |\\S*/(?=release\\.))release([.:]\\w+)?|release-it|gh-pages|(git|docker|podman) push|--push',
  'codecov|coveralls|goveralls|rsync|scp|kubectl apply|terraform apply|sudo',
  '--(watch(All)?|serve|ui|open|inspect-brk)(=true)?(?! false)|(tsc|rollup|webpack|babel|mocha|ava|vitest)( [^;&|\\n]*)? -c?w',
  'nodemon|watchexec|ptw|(http|live|webpack-dev)-server|http\\.server|runserver|cypress open',
  '(next|nuxt|astro|vite|vitest|wrangler) (dev|start|preview)|vite(?=\\s*($|[;&|\\n]))',
);

/** Matches test runners that default to watch mode, unless the script turns that mode off. */
const WATCHES_UNTOLD = /^(?!.*(CI=|watch(All)?[= ]false|no-watch)).*\b(react-scripts|craco|ng) test\b/m;
const VARIANT = /[:_-](watch|dev|debug|ui|open|fix|update|serve|server|publish|deploy|release|push)$/;
const REWRITES = anyWord('--(fix|write|apply)', '(gofmt|goimports|prettier)( [^;&|\\n]*)? -w');

const RUNNERS: Record<ScriptKind, RegExp> = {
  node: /\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|node --run)\b/,
  make: /\bmake\b|\$[({]MAKE[)}]/,
};

/** The text of a script, and of every script, target and variable that it may run. */
function reachedFrom(scripts: Scripts, kind: keyof Scripts, name: string, seen = new Set<string>()): string[] {
  const text = scripts[kind].get(name);
  if (text === undefined || seen.has(`${kind} ${name}`)) return [];
  seen.add(`${kind} ${name}`);
  const reach = (from: keyof Scripts, names: string[]): string[] =>
    names.flatMap((next) => reachedFrom(scripts, from, next, seen));
  const called = (from: ScriptKind): string[] => {
    const calls = text.split(/[;&|\n]/).filter((part) => RUNNERS[from].test(part));
    const words = calls.flatMap((call) => call.replace(/\b(npm|pnpm|yarn):/g, '').split(/[\s"']+/));
    const patterns = words.filter((word) => /^\w.*\*/.test(word));
    const isMatched = (next: string): boolean => patterns.some((pattern) => matchesWildcards(pattern, next));
    return reach(from, [...words, ...(patterns.length > 0 ? [...scripts[from].keys()].filter(isMatched) : [])]);
  };
  const variables = [...text.matchAll(/\$[({](\w+)/g)].map(([, variable = '']) => variable);
  const hooks = kind === 'node' ? reach(kind, [`pre${name}`, `post${name}`]) : [];
  return [text, ...hooks, ...called('node'), ...called('make'), ...reach('variables', variables)];
}

/**
 * Whether a script, and every script that it calls, seems only to build or check: no deploying, serving or watching. A
 * linter must not rewrite files either. External files such as `x.sh` are not inspected.
 */
export function onlyChecks(scripts: Scripts, kind: ScriptKind, name: string, isLinter = false): boolean {
  const signs = [MORE_THAN_CHECKS, WATCHES_UNTOLD, ...(isLinter ? [REWRITES] : [])];
  const texts = [name, ...reachedFrom(scripts, kind, name)];
  return !VARIANT.test(name) && !texts.some((text) => signs.some((sign) => sign.test(text)));
}
