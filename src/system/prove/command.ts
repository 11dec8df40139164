import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { setOrRemove } from '../../model/core/config/change.ts';
import type { Resolution } from '../../model/core/config/resolve.ts';
import { PERMISSIONS_KEY } from '../../model/core/keys/access.ts';
import { ALLOW_LOGIN_SHELL } from '../../model/core/keys/environment.ts';
import { selectedChain } from '../../model/core/sandbox/policy.ts';
import { behaviourOf } from '../../model/core/versions.ts';
import { REFUSAL_MARK } from '../../model/prove/clues.ts';
import type { Attempt } from '../../model/prove/search.ts';
import { sandboxCall } from '../../model/subjects/access/index.ts';
import { rulesInEffect } from '../../model/subjects/rules/index.ts';
import type { Edit } from '../../toml/edits.ts';
import type { Codex } from '../codex/run.ts';
import { putFile, type Scratch, withSandboxHome, withScratch } from '../codex/scratch.ts';
import { stageShell } from '../codex/shell.ts';
import { loginShell } from '../host.ts';
import { familyOf } from '../processes.ts';
import { deferringSignals } from './signals.ts';

/**
 * A Node script that relays traffic between a sandboxed command and Codex's network proxy, and prints each refused
 * host. It can also end the command on a refusal, as a real Codex session does. Without the relay, the command would
 * only get a 403 response. If the relay cannot listen, the command uses the proxy directly.
 */
const RELAY_SCRIPT = String.raw`
const net = require('node:net');
const [mark, ends, program, ...args] = process.argv.slice(1);
const PROXY = /^(\w+:\/\/127\.0\.0\.1:)(\d+)$/;
function hostIn(data) {
  if (data[0] === 5 && data.length > 7) return data[3] === 3 ? data.toString('latin1', 5, 5 + data[4]) : data.subarray(4, 8).join('.');
  return /^[A-Z]+ (?:\w+:\/\/)?(?:[^\s\/@]*@)?([^\s\/:]+)\S* HTTP\//.exec(data.toString('latin1', 0, 16384))?.[1];
}
function isRefusal(data) {
  if (data[0] === 5) return data[1] === 2 && data.length > 2;
  return /^HTTP\/\S+ 403[^]*^x-proxy-error: blocked/im.test(data.toString('latin1', 0, 1024));
}
function relay(client, port) {
  const proxy = net.connect({ port, host: '127.0.0.1', allowHalfOpen: true });
  let host;
  client.on('data', (data) => { host = hostIn(data) ?? host; });
  proxy.on('data', (data) => {
    if (!host || !isRefusal(data)) return;
    require('node:fs').writeSync(1, '\n' + mark + host + '\n');
    if (ends === 'true') process.exit(1);
  });
  for (const [from, to] of [[client, proxy], [proxy, client]]) from.on('error', () => to.destroy()).pipe(to);
}
const listen = (port) => new Promise((done) => {
  const server = net.createServer({ allowHalfOpen: true }, (client) => relay(client, port));
  server.on('error', () => done(port)).listen(0, '127.0.0.1', () => done(server.address().port));
});
(async () => {
  const ports = {};
  for (const [name, value] of Object.entries(process.env)) {
    const [, start, port] = (/proxy$/i.test(name) && PROXY.exec(value)) || [];
    if (port) process.env[name] = start + (ports[port] ??= await listen(Number(port)));
  }
  require('node:child_process')
    .spawn('/bin/sh', ['-c', '"$@"', 'sh', program, ...args], { stdio: 'inherit' })
    .on('exit', (code) => process.exit(code ?? 1));
})();`;

/** The variables that a Codex session sets for every command, and that `codex sandbox` does not. */
const SESSION_VARIABLES =
  'CODEX_CI=1 COLORTERM= NO_COLOR=1 TERM=dumb PAGER=cat GH_PAGER=cat GIT_PAGER=cat LANG=C.UTF-8 LC_ALL=C.UTF-8 LC_CTYPE=C.UTF-8';

/**
 * The shell script that runs `codex sandbox`. It writes the exit status to descriptor 3. It pipes output through `cat`,
 * because Node's own pipes are sockets, which a Node process inside the sandbox cannot write to.
 */
const OUTSIDE = '{ "$@" 2>&1 3>&-; echo $? >&3; } | cat 3>&-';

/**
 * The shell script that wraps the command inside the sandbox. It kills the command when we close its standard input. We
 * avoid killing the sandbox itself, which would leave mount points such as `.codex` in the project.
 */
const INSIDE = `
exec 3<&0 </dev/null
{ trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 2; kill -KILL 0; } >/dev/null 2>&1 &
exec 3<&-
trap : TERM
[ -z "$CODEX_HOME" ] || CODEX_HOME=$1
[ -n "$CODEX_HOME" ] || unset CODEX_HOME
[ ! -r "$3" ] || export NODE_OPTIONS="\${NODE_OPTIONS:+$NODE_OPTIONS }--require \\"$3\\""
variables=$2
shift 3
eval "export $variables"
"$@"`;

/** Starts a shell with its output discarded, to silence its start-up files. `TAKE_OUTPUT` restores the output. */
const QUIET_START = ['/bin/sh', '-c', 'exec "$@" 4>&1 >/dev/null 2>&1', 'sh'];
const TAKE_OUTPUT = 'exec >&4 2>&4 4>&-\n';

/**
 * In a sandbox with no network, a Node child process silently loses the output that it pipes to its Node parent. Each
 * Node process preloads this script, which creates a file named `lost` when that happens.
 */
const LOSS_SCRIPT = `
const fs = require('fs');
for (const [descriptor, name] of [[1, 'stdout'], [2, 'stderr']]) {
  if (!fs.fstatSync(descriptor).isSocket() || process[name].constructor.name !== 'Writable') continue;
  process[name]._write = (chunk, encoding, done) => {
    try { fs.writeFileSync(__dirname + '/lost', ''); } catch (error) {}
    done();
  };
}`;

/** A command may wait forever for output that was lost (see `LOSS_SCRIPT`). We stop it after this many idle seconds. */
const SECONDS_AFTER_LOSS = 10;

/** A command counts as idle while it uses on average at most this percentage of one CPU core. */
const RESTING_TICKS = 5;

/** How many characters to keep from each end of a long output. Errors are usually at the start or the end. */
const KEPT_AT_EACH_END = 200_000;

interface Watcher {
  seconds: number;
  /** The command counts as hung after this many seconds with almost no CPU use and no new output. */
  restSeconds: number;
  onOutput(chunk: string): void;
}

/** Copies host rules from `.rules` files into the network settings, since `codex sandbox` does not apply them. */
function hostRuleEdits(resolution: Resolution): Edit[] {
  const [profile] = selectedChain(resolution);
  if (!profile) return [];
  return rulesInEffect(resolution).hosts.map(({ host, decision }) =>
    setOrRemove([PERMISSIONS_KEY, profile, 'network', 'domains', host], decision === 'allow' ? 'allow' : 'deny'),
  );
}

/** The command line that runs `line` in the sandbox, through the shell that a session would use. */
function sandboxedWords(codex: Codex, resolution: Resolution, line: string, preload: string): string[] {
  const { access, effective, setup } = resolution;
  const isMac = setup.machine.platform === 'darwin';
  const isProxied = access.network && access.domains;
  const { endsOnRefusal } = behaviourOf(codex.version);
  const relay = isProxied ? [process.execPath, '-e', RELAY_SCRIPT, '--', REFUSAL_MARK, String(endsOnRefusal)] : [];
  const given = [process.env.CODEX_HOME ?? '', SESSION_VARIABLES, access.network || isMac ? '' : preload];
  const shell = [loginShell(), effective[ALLOW_LOGIN_SHELL] === false ? '-c' : '-lc', TAKE_OUTPUT + line];
  const sandbox = [codex.command, ...sandboxCall(resolution), ...(isMac ? ['--log-denials'] : []), '--'];
  return [...sandbox, '/bin/sh', '-c', INSIDE, 'sh', ...given, ...relay, ...QUIET_START, ...shell];
}

/** Runs the command `words` until it exits, hangs or is stopped. A file named `lost` in `temp` signals lost output. */
async function watch(words: string[], folders: Scratch, temp: string, watcher: Watcher, stop: AbortSignal) {
  const hasLostOutput = (): boolean => existsSync(join(temp, 'lost'));
  const child = execa('/bin/sh', ['-c', OUTSIDE, 'sh', ...words], {
    cwd: folders.cwd,
    env: { CODEX_HOME: folders.home },
    stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
    buffer: { stdout: false },
    // The time limit kills only the outer shell. That closes the command's input, which ends the command.
    timeout: watcher.seconds * 1000,
    cancelSignal: stop,
    // A process group of its own keeps Ctrl-C from killing the sandbox.
    detached: true,
    reject: false,
  });
  let output = '';
  let [restingFor, ticksBeforeRest, lastChunk] = [0, 0, ''];
  const clock = setInterval(() => {
    if (process.platform !== 'linux' || child.pid === undefined) return;
    const ticks = familyOf(child.pid).reduce((sum, member) => sum + member.ticks, 0);
    if (restingFor === 0 || ticks - ticksBeforeRest > RESTING_TICKS * (restingFor + 4))
      [restingFor, ticksBeforeRest] = [0, ticks];
    if (++restingFor > (hasLostOutput() ? SECONDS_AFTER_LOSS : watcher.restSeconds)) child.kill();
  }, 1000);
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    // New output resets the idle timer. Two kinds do not count as new: a repeated line, and the `E` or `F` that Python
    // prints for each test that times out.
    if (!(chunk === lastChunk && chunk.endsWith('\n')) && !/^[EF]+$/.test(chunk)) restingFor = 0;
    lastChunk = chunk;
    watcher.onOutput(chunk);
    // Drop output that arrives after we kill the command, such as `Terminated`, since it does not explain the hang.
    if (!child.killed) output += chunk;
    if (output.length > 3 * KEPT_AT_EACH_END)
      output = `${output.slice(0, KEPT_AT_EACH_END)}\n${output.slice(-KEPT_AT_EACH_END)}`;
  });
  // When the exit status arrives, close the input, which kills whatever the command left running.
  child.stdio[3].once('data', () => child.stdin.end());
  const { isTerminated, stdio } = await child;
  clearInterval(clock);
  const exitCode = isTerminated ? null : Number.parseInt(stdio[3] || '1', 10);
  return { exitCode, output: stripVTControlCharacters(output), lostOutput: hasLostOutput() };
}

/**
 * Runs the user's command in Codex's sandbox, in the working folder. Uses only the access settings and environment
 * variables of `resolution`, which need not be saved yet. No other program that the config names can run.
 */
export function runSandboxed(codex: Codex, resolution: Resolution, line: string, watcher: Watcher): Promise<Attempt> {
  const { machine } = resolution.setup;
  return deferringSignals((interrupted) =>
    withSandboxHome(machine, ({ home }) =>
      withScratch(({ cwd: temp }) => {
        const preload = join(temp, 'note-lost-output.cjs');
        putFile(preload, LOSS_SCRIPT);
        stageShell(resolution, home, hostRuleEdits(resolution));
        const words = sandboxedWords(codex, resolution, line, preload);
        return watch(words, { home, cwd: machine.cwd }, temp, watcher, interrupted);
      }),
    ),
  );
}
