import type { Setup } from '../../core/config/setup.ts';
import { pathsOn, resolvePath } from '../../core/machine.ts';

/** Environment variables. In a value, `{cache}` is the toolchain's sandbox cache and `{home}` the home folder. */
export type Variables = Record<string, string>;

/** When a cache is redirected: always, only if localhost is allowed, or only if commands can reach the registry. */
export type CacheStage = 'builds' | 'localhost' | 'downloads';

export interface Toolchain {
  /** The id also names the toolchain's folder among the sandbox's caches. */
  id: string;
  /** The toolchain's programs. It counts as installed if the first program is on the PATH. */
  programs: string[];
  /** Files that show that a project uses the toolchain. */
  markers: string[];
  /** Variables that redirect the build cache to a writable folder. Downloaded packages are not redirected. */
  builds?: Variables;
  /** Variables that redirect folders once localhost is allowed. Gradle, for one, cannot run without localhost. */
  localhost?: Variables;
  /** Variables that redirect the download cache. They apply only if commands can reach the registry. */
  downloads?: Variables;
  /** The default registry's host, and the variable and config files (as shell words) that can override it. */
  source?: { host: string; variable?: string; files: string };
  /** Variables that switch off update checks and telemetry. Codex's proxy kills a command that calls such hosts. */
  quiet?: Variables;
  /** Shell code for our start-up script, used in place of a stage's variables. Windows still uses the variables. */
  shell?: Partial<Record<CacheStage, string>>;
  /** A variable that we leave alone if the user has set it, such as MAVEN_ARGS, which holds other options too. */
  keeps?: string;
  /** A shell command that succeeds if the build cache is read-only. Go builds pass despite that until code changes. */
  readOnlyCache?: string;
  /** The paths that must stay readable when the home folder is hidden. None of them may hold credentials. */
  reads: string[];
  /** A command that prints the toolchain's registry URLs. `within` selects the relevant part of its output. */
  registries?: { command: string[]; within?: RegExp };
}

const OWN_NPM = 'npm_config_cache="{cache}" command npm "$@"';

const NPM_SOURCE = { host: 'registry.npmjs.org', variable: 'npm_config_registry', files: '.npmrc ~/.npmrc' };

/** Shell code that gives the sandbox a writable Go module cache, filled with links to the user's downloads. */
const GO_DOWNLOADS = `codex_found=$(GOTOOLCHAIN=local command go env GOMODCACHE 2>/dev/null) || true
if [ -n "$codex_found" ] && [ ! -w "$codex_found" ]; then
  export CODEX_SETUP_MODULES="$codex_found" GOPATH="{cache}/path" GOMODCACHE="{cache}/path/pkg/mod"
  [ -d "$GOMODCACHE" ] || codex_mirror "$CODEX_SETUP_MODULES" "$GOMODCACHE" cache/download
fi
[ -z "\${CODEX_SETUP_MODULES-}" ] || go() { codex_mirror "$CODEX_SETUP_MODULES" "{cache}/path/pkg/mod" cache/download; command go "$@"; }`;

/**
 * Shell code that redirects CARGO_HOME only for calls that must download, since a new home rebuilds every crate. It
 * links the user's Cargo config into the new home, unless Cargo would find that config above the working folder.
 */
const CARGO_DOWNLOADS = `[ -w "\${CARGO_HOME-}" ] || cargo() (
  case \${1-} in add | fetch | info | install | search | update) false ;; *) command cargo tree --frozen ;; esac >/dev/null 2>&1 || {
    own=\${CARGO_HOME:-$HOME/.cargo}
    export CARGO_HOME="{cache}"
    case $PWD/ in "\${own%/.cargo}"/*) ;; *) CARGO_HOME+=-elsewhere; codex_link "$own" "$CARGO_HOME" -name config.toml ;; esac
    codex_link "$own" "$CARGO_HOME" -name credentials.toml
    codex_mirror "$own" "$CARGO_HOME" registry/index registry/cache git/db
  }
  command cargo "$@"
)`;

/** Shell code that gives Gradle a writable home. Links to installed versions save `./gradlew` a download. */
const GRADLE_HOME = `if [ ! -w "\${GRADLE_USER_HOME-}" ]; then
  codex_found=\${GRADLE_USER_HOME:-$HOME/.gradle}
  export GRADLE_USER_HOME="{cache}" GRADLE_RO_DEP_CACHE="$codex_found/caches"
  [ ! -d "$codex_found" ] || [ -d "{cache}" ] || codex_link "$codex_found" "{cache}" -name 'init.*' -o -name gradle.properties
  [ ! -d "$codex_found/wrapper/dists" ] || find -H "$codex_found/wrapper/dists" -maxdepth 3 -name '*.ok' | while read -r ok; do
    copy={cache}/\${ok#"$codex_found"/}
    [ -e "$copy" ] || codex_link "\${ok%/*}" "\${copy%/*}" ! -name '*.lck'
  done
fi`;

/** Yarn 1 uses a temp cache if its own is read-only. This shell code links the user's packages into the temp cache. */
const YARN_CACHE = `yarn() {
  for codex_found in "\${XDG_CACHE_HOME:-$HOME/.cache}/yarn" ~/Library/Caches/Yarn; do
    [ ! -d "$codex_found/v6" ] || codex_link "$codex_found/v6" "\${TMPDIR:-/tmp}/.yarn-cache-$UID/v6" -name 'npm-*'
  done
  command yarn "$@"
}`;

const CARGO_PARTS = ['bin', 'registry', 'git', 'config.toml'];

/** The toolchains that we support. A relative path in `reads` starts at the home folder; `$NAME` is expanded. */
export const TOOLCHAINS: readonly Toolchain[] = [
  {
    id: 'npm',
    programs: ['npm', 'node'],
    markers: ['package.json'],
    downloads: { npm_config_cache: '{cache}' },
    source: NPM_SOURCE,
    // Redirect npm's cache only for calls that write to it: `npm ci` needs the user's own cache to work offline.
    shell: {
      builds: `npm() { case "$*" in pack* | *.tgz*) ${OWN_NPM} ;; *) command npm "$@" ;; esac; }`,
      downloads: `npm() { case "$*" in ci* | i | install | i*--offline*) command npm --offline "$@" 2>/dev/null && return ;; esac; ${OWN_NPM}; }
npx() { npm_config_cache="{cache}" command npx "$@"; }`,
    },
    quiet: {
      npm_config_update_notifier: 'false',
      npm_config_audit: 'false',
      NO_UPDATE_NOTIFIER: '1',
      NEXT_TELEMETRY_DISABLED: '1',
      CHECKPOINT_DISABLE: '1',
      DO_NOT_TRACK: '1',
    },
    reads: [
      '.npm/_cacache',
      '.nvm/versions',
      '.volta',
      '.local/share/fnm',
      '.cache/node/corepack',
      '.cache/node-gyp',
      '.cache/ms-playwright',
      'Library/Caches/ms-playwright',
    ],
    registries: { command: ['npm', 'config', 'get', 'registry'] },
  },
  {
    id: 'pnpm',
    programs: ['pnpm'],
    markers: ['pnpm-lock.yaml'],
    quiet: { npm_config_update_notifier: 'false' },
    reads: ['.local/share/pnpm', 'Library/pnpm', '.config/pnpm/rc', 'Library/Preferences/pnpm/rc'],
    registries: { command: ['pnpm', 'config', 'get', 'registry'] },
  },
  {
    id: 'yarn',
    programs: ['yarn'],
    markers: ['yarn.lock'],
    shell: { builds: YARN_CACHE },
    quiet: { YARN_ENABLE_TELEMETRY: '0' },
    reads: ['.yarn/berry/cache', '.cache/yarn', 'Library/Caches/Yarn'],
    registries: { command: ['yarn', 'config', 'get', 'registry'] },
  },
  {
    id: 'bun',
    programs: ['bun'],
    markers: ['bun.lock', 'bun.lockb'],
    downloads: { BUN_INSTALL_CACHE_DIR: '{cache}' },
    source: { ...NPM_SOURCE, files: `${NPM_SOURCE.files} bunfig.toml ~/.bunfig.toml` },
    shell: {
      downloads: `[ -w "\${BUN_INSTALL_CACHE_DIR-}" ] || bun() {
  codex_link "$(command bun pm cache 2>/dev/null)" "{cache}" -name '*@@@*'
  BUN_INSTALL_CACHE_DIR="{cache}" command bun "$@"
}`,
    },
    quiet: { DO_NOT_TRACK: '1' },
    // Bun keeps its packages in `.cache/.bun` when XDG_CACHE_HOME is set.
    reads: ['.bun/bin', '.bun/install', '.cache/.bun/install'],
  },
  {
    id: 'uv',
    programs: ['uv'],
    markers: ['uv.lock'],
    // Make uv copy files: with hard links, a write to the cache would also change the installed packages.
    builds: { UV_CACHE_DIR: '{cache}', UV_LINK_MODE: 'copy' },
    reads: ['.local/share/uv/python', '.local/share/uv/tools'],
  },
  {
    id: 'pip',
    programs: ['pip', 'pip3', 'python3'],
    markers: ['requirements.txt', 'setup.py', 'pyproject.toml'],
    quiet: { PIP_DISABLE_PIP_VERSION_CHECK: '1' },
    reads: [
      '.pyenv',
      '$PYENV_ROOT',
      '.local/lib',
      '.local/pipx',
      '.local/share/pipx',
      '.virtualenvs',
      '.cache/pypoetry/virtualenvs',
    ],
    registries: { command: ['pip3', 'install', '--help'], within: /--index-url.*?\)/s },
  },
  {
    id: 'go',
    programs: ['go'],
    markers: ['go.mod', 'go.work'],
    builds: { GOCACHE: '{cache}/build', GOLANGCI_LINT_CACHE: '{cache}/lint', STATICCHECK_CACHE: '{cache}/check' },
    readOnlyCache: 'cache=$(go env GOCACHE) && test -d "$cache" && test ! -w "$cache"',
    source: {
      host: 'proxy.golang.org',
      variable: 'GOPROXY',
      files: `{~/.config,"\${XDG_CONFIG_HOME-}",~/Library/Application\\ Support}/go/env`,
    },
    shell: { downloads: GO_DOWNLOADS },
    reads: [
      '$GOMODCACHE',
      '$GOPATH/pkg',
      'go/pkg',
      'go/bin',
      'sdk',
      '$GOENV',
      '.config/go/env',
      'Library/Application Support/go/env',
    ],
    registries: { command: ['go', 'env', 'GOPROXY'] },
  },
  {
    id: 'cargo',
    programs: ['cargo'],
    markers: ['Cargo.toml'],
    source: { host: 'index.crates.io', files: `{.cargo,~/.cargo,"\${CARGO_HOME-}"}/config.toml` },
    shell: { downloads: CARGO_DOWNLOADS },
    reads: [
      '$RUSTUP_HOME',
      '.rustup',
      ...['$CARGO_HOME', '.cargo'].flatMap((home) => CARGO_PARTS.map((part) => `${home}/${part}`)),
    ],
  },
  {
    id: 'gradle',
    programs: ['gradle'],
    markers: ['gradlew', 'build.gradle', 'build.gradle.kts'],
    localhost: { GRADLE_USER_HOME: '{cache}', GRADLE_RO_DEP_CACHE: '{home}/.gradle/caches' },
    shell: { localhost: GRADLE_HOME },
    reads: ['$JAVA_HOME', '.gradle/caches', '.gradle/jdks', '.gradle/wrapper', '.sdkman/candidates'],
  },
  {
    id: 'maven',
    programs: ['mvn'],
    markers: ['pom.xml'],
    downloads: { MAVEN_ARGS: '-Dmaven.repo.local={cache} -Dmaven.repo.local.tail={home}/.m2/repository' },
    source: { host: 'repo.maven.apache.org', files: 'pom.xml ~/.m2/settings.xml' },
    keeps: 'MAVEN_ARGS',
    reads: ['$JAVA_HOME', '.m2/repository', '.m2/wrapper', '.sdkman/candidates'],
  },
  {
    id: 'ccache',
    programs: ['ccache'],
    markers: [],
    builds: { CCACHE_DIR: '{cache}', CCACHE_TEMPDIR: '{cache}/tmp' },
    shell: {
      builds: `[ -w "\${CCACHE_DIR-}" ] || {
  [ -d "{cache}" ] || codex_link "\${CCACHE_DIR:-$HOME/.config/ccache}" "{cache}" -name ccache.conf
  export CCACHE_DIR="{cache}" CCACHE_TEMPDIR="{cache}/tmp"
}`,
    },
    reads: ['.config/ccache/ccache.conf'],
  },
  {
    id: 'bundler',
    programs: ['bundle', 'ruby'],
    markers: ['Gemfile'],
    downloads: { BUNDLE_USER_CACHE: '{cache}/index', GEM_HOME: '{cache}/gems' },
    source: { host: 'rubygems.org', files: 'Gemfile ~/.gemrc ~/.bundle/config' },
    keeps: 'GEM_HOME',
    reads: [
      '.rbenv',
      '$RBENV_ROOT',
      '.rubies',
      '.rvm/rubies',
      '.rvm/gems',
      '.gem/ruby',
      '.local/share/gem/ruby',
      '/var/lib/gems',
    ],
    registries: { command: ['gem', 'sources'] },
  },
];

const found = new WeakMap<object, Toolchain[]>();

const withoutVersion = (program: string): string => program.replace(/[\d.]+$/, '');

/** The names that a program may have, such as `pip` and `pip3`. A machine may have only one of them. */
export function namesOfProgram({ programs }: Toolchain, program: string): string[] {
  return [...new Set([program, ...programs.filter((other) => withoutVersion(other) === withoutVersion(program))])];
}

/** The toolchains that the project's own files point to. */
export function projectToolchains({ computer, machine, project }: Setup): Toolchain[] {
  const { join } = pathsOn(machine.platform);
  const folders = [...new Set([project.root, project.cwd])].filter(Boolean);
  const isThere = (marker: string): boolean =>
    folders.some((one) => computer?.host.kindOf(join(one, marker)) === 'file');
  return TOOLCHAINS.filter(({ markers }) => markers.some(isThere));
}

/** The toolchains that this machine has or this project uses. It runs no program. */
export function findToolchains(setup: Setup): Toolchain[] {
  const { computer } = setup;
  if (!computer) return [];
  const used = found.has(computer) ? [] : projectToolchains(setup);
  const isHere = (toolchain: Toolchain): boolean =>
    used.includes(toolchain) ||
    namesOfProgram(toolchain, toolchain.programs[0] ?? '').some((name) => computer.host.findProgram(name));
  const toolchains = found.get(computer) ?? TOOLCHAINS.filter(isHere);
  found.set(computer, toolchains);
  return toolchains;
}

/** For each standard folder in the home folder, the XDG variable that can relocate it. */
const MOVED_BY = { '.cache/': 'XDG_CACHE_HOME', '.config/': 'XDG_CONFIG_HOME', '.local/share/': 'XDG_DATA_HOME' };

/** Expands an entry of a toolchain's `reads`, such as `$GOPATH/pkg`. An unset variable gives no path. */
export function tablePaths(setup: Setup, path: string): string[] {
  const { computer, machine } = setup;
  const [, name, rest = ''] = /^\$(\w+)(.*)/.exec(path) ?? [];
  const start = name === undefined ? path : computer?.env[name];
  const moved = Object.entries(MOVED_BY).flatMap(([folder, variable]) =>
    path.startsWith(folder) ? tablePaths(setup, `$${variable}/${path.slice(folder.length)}`) : [],
  );
  return start ? [resolvePath(machine, machine.home, start + rest), ...moved] : [];
}
