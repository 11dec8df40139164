import { dirname } from 'node:path';
import { setOrRemove } from '../../model/core/config/change.ts';
import type { Resolution } from '../../model/core/config/resolve.ts';
import { sourceAt } from '../../model/core/config/setup.ts';
import { PERMISSIONS_KEY } from '../../model/core/keys/access.ts';
import { ALLOW_LOGIN_SHELL, SHELL_ENVIRONMENT_POLICY, VARIABLES_TABLE } from '../../model/core/keys/environment.ts';
import { inCodexHome, startUpPaths } from '../../model/core/machine.ts';
import { hasOwnTemp, OWN_TEMP_FOLDER, selectedChain } from '../../model/core/sandbox/policy.ts';
import { secretsInAddress } from '../../model/core/secrets/free-text.ts';
import { knownForms } from '../../model/core/secrets/known-forms.ts';
import { isSecretByName } from '../../model/core/secrets/names.ts';
import { accessAlone, ruleKey, sandboxCall, socketEdits } from '../../model/subjects/access/index.ts';
import { setVariable } from '../../model/subjects/environment/index.ts';
import { startUpVariables, usesStartUpFile } from '../../model/subjects/toolchains/index.ts';
import { applyToData, type Edit } from '../../toml/edits.ts';
import { entriesAt, namesAt } from '../../toml/values.ts';
import { formatDocument } from '../../toml/write/format.ts';
import { host, loginShell } from '../host.ts';
import { type Codex, runCodex } from './run.ts';
import { putConfig, putFile, SANDBOX_TIME_LIMIT_MS, type Scratch, withSandboxHome } from './scratch.ts';

/**
 * Writes a config with only the sandbox and environment settings into the temporary Codex `home`. Also copies our shell
 * start-up script, which redirects build caches, since that script may not have been saved yet.
 */
export function stageShell(launch: Resolution, home: string, more: readonly Edit[] = []): void {
  const { merged, setup } = launch;
  const edits = [setOrRemove([SHELL_ENVIRONMENT_POLICY], merged[SHELL_ENVIRONMENT_POLICY]), ...more];
  const texts = startUpPaths(setup.machine).map((path) => sourceAt(setup, path).text);
  if (usesStartUpFile(merged) && texts[0] !== undefined) {
    const staged = { ...setup, machine: { ...setup.machine, codexHome: home } };
    const copies = startUpPaths(staged.machine);
    const [[copy], [profile]] = [copies, selectedChain(launch)];
    for (const [index, path] of copies.entries()) putFile(path, texts[index] ?? '');
    if (profile && hasOwnTemp(launch.access)) {
      putFile(inCodexHome(staged.machine, OWN_TEMP_FOLDER, '.about'), '');
      edits.push(...socketEdits(staged, [PERMISSIONS_KEY, profile], true));
    }
    const variables = startUpVariables(setup.machine.platform, copy);
    for (const [name, value] of Object.entries(variables)) edits.push(setVariable(name, value));
    const rule = { path: dirname(copy), inRoots: false, grant: 'read' } as const;
    if (profile) edits.push(setOrRemove(ruleKey([PERMISSIONS_KEY, profile], rule), rule.grant));
  }
  putConfig(home, formatDocument(applyToData(accessAlone(launch), edits)));
}

const END = 'end of codex-setup';

/**
 * Runs `line` in the user's shell inside the sandbox. Returns its output, or undefined if the shell did not run. The
 * config's environment variables are left out, since they could make the shell run a program.
 */
async function inShell(codex: Codex, scratch: Scratch, launch: Resolution, line: string, flags = '-c') {
  const named = namesAt(launch.merged, VARIABLES_TABLE).filter((name) => name !== 'SHLVL');
  const removals = named.map((name) => setVariable(name, undefined));
  stageShell(launch, scratch.home, removals);
  const args = [...sandboxCall(launch), '--', loginShell(), flags, `${line}; echo ${END}`];
  // Our shell start-up script creates build caches in TMPDIR. Use the scratch folder, so that they get deleted.
  const options = { timeLimit: SANDBOX_TIME_LIMIT_MS, env: { TMPDIR: scratch.cwd } };
  const { stdout } = await runCodex(codex.command, args, scratch, options);
  return stdout.includes(END) ? stdout : undefined;
}

/**
 * Checks that our shell script for build caches is active inside the sandbox and inactive outside it. Returns the
 * problem, if any. The script defines the function `codex_link` only when it is active.
 */
export async function startUpScriptFault(
  codex: Codex,
  scratch: Scratch,
  launch: Resolution,
): Promise<string | undefined> {
  const inside = await inShell(codex, scratch, launch, 'command -v codex_link');
  if (inside?.includes('codex_link') === false)
    return `${loginShell()} does not read the start-up file in the sandbox. It has to be bash or zsh, and ${SHELL_ENVIRONMENT_POLICY} has to pass BASH_ENV and ZDOTDIR`;
  // The script detects the sandbox by its read-only home folder. If the home is always read-only, that test misfires.
  const canTell = host.canWriteIn(launch.setup.machine.home);
  return canTell ? undefined : 'your home folder is read-only, so approved commands would use them too';
}

/** The names of the secret variables that a sandboxed command can see. Undefined if no shell could be run. */
export async function visibleSecrets(codex: Codex, launch: Resolution): Promise<string[] | undefined> {
  const { merged, effective, setup } = launch;
  if (setup.machine.platform === 'win32') return undefined;
  const flags = effective[ALLOW_LOGIN_SHELL] === false ? '-c' : '-lc';
  const printed = await withSandboxHome(setup.machine, (scratch) => inShell(codex, scratch, launch, 'env -0', flags));
  if (printed === undefined) return undefined;
  const inherited = printed.split('\0').map((entry) => /(\w+)=(.*)/s.exec(entry)?.slice(1) ?? []);
  const secrets = [...inherited, ...entriesAt(merged, VARIABLES_TABLE)].filter(
    ([name, value]) =>
      typeof value === 'string' &&
      (isSecretByName(name ?? '', value) ||
        knownForms(value).length > 0 ||
        (value.includes('://') && secretsInAddress(value).length > 0)),
  );
  return [...new Set(secrets.map(([name]) => String(name)))].sort();
}
