import type { Edit } from '../../../toml/edits.ts';
import type { TomlTable } from '../../../toml/values.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import { type Platform, pathsOn, START_UP_FOLDER, startUpPaths } from '../../core/machine.ts';
import { OWN_TEMP_FOLDER } from '../../core/sandbox/policy.ts';
import { setVariable, variableIn } from '../environment/index.ts';
import { type CacheStage, TOOLCHAINS, type Toolchain, type Variables } from './table.ts';

/** The folder, below the temp folder, that holds the sandbox's caches. */
export const CACHES_NAME = 'codex-caches';

/** The prefix of the variables that keep the user's own BASH_ENV and ZDOTDIR. */
export const OWN_PREFIX = 'CODEX_SETUP_OWN_';

/**
 * This variable records how the network is limited: `localhost`, `hosts` or `open`. Our shell start-up script reads it.
 * `doctor` uses it to notice that `codex features disable` has deleted the limits.
 */
export const NETWORK_VARIABLE = 'CODEX_SETUP_NETWORK';

/** The variables that list the allowed hosts. A project has a separate one, so that it cannot replace the user's. */
export const HOSTS_VARIABLES = { own: 'CODEX_SETUP_HOSTS', project: 'CODEX_SETUP_PROJECT_HOSTS' };

/** `--allow caches` sets this variable. Our shell start-up script moves build caches only if it is set. */
export const CACHES_VARIABLE = 'CODEX_SETUP_BUILDS';

// `--allow color` sets this variable, which tells our shell start-up script to unset NO_COLOR. The config cannot do
// that itself, because Codex sets NO_COLOR after it applies the config's variables.
export const COLOR_VARIABLE = 'CODEX_SETUP_COLOR';

/** The variables that make bash and zsh read the file at `path`. BASH_ENV is escaped, since bash expands it. */
export function startUpVariables(platform: Platform, path: string): Variables {
  return { BASH_ENV: path.replace(/[$`\\]/g, '\\$&'), ZDOTDIR: pathsOn(platform).dirname(path) };
}

export const isStartUpPath = (value: string | undefined): boolean =>
  value?.split('/').slice(-2).includes(START_UP_FOLDER) === true;

export const usesStartUpFile = (data: TomlTable): boolean => isStartUpPath(variableIn(data, 'ZDOTDIR'));

export const hasCaches = (data: TomlTable): boolean => variableIn(data, CACHES_VARIABLE) !== undefined;

/** Points BASH_ENV and ZDOTDIR at our start-up script, or restores them. CODEX_SETUP_OWN_* stores the user's values. */
export function startUpEdits({ setup, merged }: Resolution, data: TomlTable, on: boolean): Edit[] {
  const { machine, computer } = setup;
  return Object.entries(startUpVariables(machine.platform, startUpPaths(machine)[0])).flatMap(([name, ours]) => {
    const [inShell, kept] = [computer?.env[name], variableIn(data, OWN_PREFIX + name)];
    const own = [variableIn(merged, name), kept, inShell].find((value) => value && !isStartUpPath(value));
    if (on) return [setVariable(name, ours), setVariable(OWN_PREFIX + name, own)];
    const restored = setVariable(name, kept === inShell ? undefined : kept);
    return [...(isStartUpPath(variableIn(data, name)) ? [restored] : []), setVariable(OWN_PREFIX + name, undefined)];
  });
}

function exportLine({ keeps }: Toolchain, variables: Variables): string {
  const [first] = Object.keys(variables);
  const spelt = Object.entries(variables).map(([name, value]) => `${name}="${value}"`);
  return `${keeps ? `[ -n "\${${keeps}-}" ]` : `[ -w "\${${first}-}" ]`} || export ${spelt.join(' ')}`;
}

const indented = (text: string): string => text.replace(/^/gm, '  ');

function linesFor(stage: CacheStage): string {
  return TOOLCHAINS.flatMap((toolchain) => {
    const { id, shell, source, [stage]: variables } = toolchain;
    const lines = (shell?.[stage] ?? (variables && exportLine(toolchain, variables)))
      ?.replaceAll('{cache}', `$codex_caches/${id}`)
      .replaceAll('{home}', '$HOME');
    if (!lines || stage !== 'downloads' || !source) return lines ?? [];
    const addresses = source.variable ? `${source.host} \${${source.variable}-}` : source.host;
    return `if codex_reaches "${addresses}" ${source.files}; then\n${indented(lines)}\nfi`;
  }).join('\n');
}

/** A Node preload script. It patches `os.networkInterfaces()`, which dev servers call and the sandbox blocks. */
const NODE_START_UP = `// Loaded inside Codex's sandbox, where a command has only a loopback interface and may not list it.
const os = require('os');
const list = os.networkInterfaces;
const loopback = { address: '127.0.0.1', netmask: '255.0.0.0', family: 'IPv4', mac: '00:00:00:00:00:00', internal: true, cidr: '127.0.0.1/8' };
os.networkInterfaces = () => {
  try {
    return list();
  } catch (error) {
    return { lo: [{ ...loopback }] };
  }
};
`;

/** The contents of our shell start-up script and Node preload script. They are the same on every machine. */
export function startUpTexts(): [shell: string, node: string] {
  const shell = `# Written by codex-setup for caches, localhost and sockets, and removed by \`codex-setup init --allow none\`.
# bash (through BASH_ENV) and zsh (through ZDOTDIR) read it before each command of Codex's.
codex_file=\${BASH_SOURCE:-$ZDOTDIR/.zshenv} codex_bash_env=\${BASH_ENV-}

# Put back your own BASH_ENV and ZDOTDIR, and read the file that this one stands in for.
unset BASH_ENV ZDOTDIR
[ -z "\${${OWN_PREFIX}BASH_ENV-}" ] || export BASH_ENV="$${OWN_PREFIX}BASH_ENV"
[ -z "\${${OWN_PREFIX}ZDOTDIR-}" ] || export ZDOTDIR="$${OWN_PREFIX}ZDOTDIR"
if [ -n "\${ZSH_VERSION-}" ]; then codex_own=\${ZDOTDIR-$HOME}/.zshenv; else eval "codex_own=\\"\${BASH_ENV-}\\""; fi
[ ! -r "\${codex_own/#\\~/$HOME}" ] || . "\${codex_own/#\\~/$HOME}"

# Only the sandbox makes these folders read-only, so an approved command stops here.
[ ! -w "\${codex_file%/*}" ] || [ ! -w "$HOME" ] || return 0

# Codex may start a second shell, which has to read this file too. A login zsh needs your own ZDOTDIR.
export BASH_ENV="$codex_bash_env"
{ [ -n "\${ZSH_VERSION-}" ] && [[ -o login ]]; } || export ZDOTDIR="\${codex_file%/*}"
codex_home=\${codex_file%/*/*} codex_hosts=\${${HOSTS_VARIABLES.own}-},\${${HOSTS_VARIABLES.project}-}
[ -z "\${${COLOR_VARIABLE}-}" ] || unset NO_COLOR

# Commands that may use Unix sockets have a temp folder of their own. Java and zsh ignore TMPDIR.
if [ -w "$codex_home/${OWN_TEMP_FOLDER}" ]; then
  [ -w "\${TMPDIR:-/tmp}" ] && [[ \${TMPDIR-} != /var/folders/* ]] || export TMPDIR="$codex_home/${OWN_TEMP_FOLDER}"
  export TMPPREFIX="\${TMPDIR:-/tmp}/zsh"
  [ -w /tmp ] || [[ \${JAVA_TOOL_OPTIONS-} = *tmpdir=* ]] ||
    export JAVA_TOOL_OPTIONS="\${JAVA_TOOL_OPTIONS-} \\"-Djava.io.tmpdir=$TMPDIR\\""
  # ~/.profile is hidden, so a login shell has only the system's PATH. Put back the PATH that the shell started with.
  [ -z "\${BASH_VERSION-}" ] || ! shopt -q login_shell || [ ! -r /proc/$$/environ ] ||
    PATH=$(tr '\\0' '\\n' </proc/$$/environ | sed -n 's/^PATH=\\(..*\\)/\\1:/p')$PATH
fi

if [ -n "\${CODEX_NETWORK_PROXY_ACTIVE-}" ]; then
  # The proxy kills a command that asks it for a host that is not allowed. Where none is, commands are not told of it.
  if [ "\${${NETWORK_VARIABLE}-}$codex_hosts" = localhost, ] &&
    ! grep -qsE '^[^#]*(domains|network_rule)' {"$codex_home",.codex,/etc/codex}/{config.toml,requirements.toml,rules/default.rules}; then
    unset $(env | sed -nE 's/^([A-Za-z_]+_(proxy|PROXY))=[a-z0-9]+:..127.0.0.1:.*/\\1/p') NODE_USE_ENV_PROXY ELECTRON_GET_USE_PROXY
    export ${NETWORK_VARIABLE}=unproxied
  fi
  codex_found=\${codex_file%/*}/interfaces.cjs
  [ ! -r "$codex_found" ] || [[ \${NODE_OPTIONS-} = *"$codex_found"* || $codex_found = *[\\"\\\\]* ]] ||
    export NODE_OPTIONS="--require \\"$codex_found\\"\${NODE_OPTIONS:+ $NODE_OPTIONS}"
fi

codex_caches=\${TMPDIR:-/tmp}/${CACHES_NAME}-$UID
{ [ -d "$codex_caches" ] || mkdir -m 700 "$codex_caches" 2>/dev/null; } &&
  [ -O "$codex_caches" ] && [ ! -L "$codex_caches" ] && [ -w "$codex_caches" ] || return 0

# codex_link FROM TO TESTS: links those entries of a folder that pass the tests of find.
codex_link() {
  mkdir -p "$2" && find -H "$1" -mindepth 1 -maxdepth 1 \\( "\${@:3}" \\) -exec sh -c 'ln -sn "$@" "$0"/' "$2" {} + || true
} 2>/dev/null
# codex_mirror FROM TO FOLDERS: copies the folders with a link for each file, less the files that get rewritten.
codex_mirror() {
  local part
  for part in "\${@:3}"; do
    mkdir -p "$2/$part" && cp -Rsn "$1/$part/." "$2/$part" || true
    find "$2/$part" -type l \\( -name '*.lock' -o -name list \\) -delete || true
  done
} 2>/dev/null
# codex_reaches ADDRESSES FILES: whether commands can download from a registry that is named there.
codex_reaches() {
  [ -z "\${CODEX_NETWORK_PROXY_ACTIVE-}" ] && return
  local hosts=\${codex_hosts//\\*/}
  hosts=\${hosts#,} hosts=\${hosts%,}
  [ -n "$hosts" ] && grep -qsE "file://|\${hosts//,/|}" - "\${@:2}" <<<"$1"
}

# In what follows, a variable that names a writable folder already is left alone.
if [ -z "\${CODEX_SANDBOX_NETWORK_DISABLED-}" ]; then
${indented(linesFor('localhost'))}
fi
[ -n "\${${CACHES_VARIABLE}-}" ] || return 0
${linesFor('builds')}
[ -z "\${CODEX_SANDBOX_NETWORK_DISABLED-}" ] || return 0
${linesFor('downloads')}
`;
  return [shell, NODE_START_UP];
}
