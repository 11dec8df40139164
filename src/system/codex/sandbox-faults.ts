import { readFileSync } from 'node:fs';
import { attempt } from '../errors.ts';

/** Reads a file such as /proc/1/cmdline. `host.textOf` would return nothing, since /proc reports a size of 0. */
const readSystemFile = (path: string): string | undefined => attempt(() => readFileSync(path, 'utf8'));

/**
 * Whether codex-setup is running inside Codex's sandbox, where no second sandbox can start. On Linux, we check whether
 * process 1 is the sandbox's helper. Environment variables cannot tell us on Linux, since Codex sets them for
 * unsandboxed commands too.
 */
export function isInsideSandbox(): boolean {
  return (
    process.env.CODEX_SANDBOX === 'seatbelt' || /\0--sandbox-policy-cwd\0/.test(readSystemFile('/proc/1/cmdline') ?? '')
  );
}

export const INSIDE_SANDBOX = "Codex's sandbox cannot be tried from inside itself. Run this in your own terminal.";

/** The first line of an error from `codex sandbox`, without prefixes such as "Error: ". */
export function sandboxErrorIn(stderr: string): string | undefined {
  return stderr
    .split('\n')
    .find((line) => !/^(WARNING|thread '|\s*$)/.test(line))
    ?.replace(/^((Error|error building bubblewrap command|Fatal error): )+/, '');
}

type Remedy = [cause: RegExp, remedy: string];

/** Advice for sandbox errors that the machine or the folder causes. Each pattern matches Codex's error message. */
const FOR_THE_PLACE: Remedy[] = [
  [/WSL1/, 'In PowerShell, `wsl --list --verbose` names your system, and `wsl --set-version NAME 2` converts it.'],
  [
    /writable symlink/,
    'Codex cannot guard a link in a folder that it edits. Put the real file or folder in its place, or work in another folder.',
  ],
  [
    /Can't (mkdir|create file at) .*\/\.(git|codex|agents|aws): Permission denied/,
    'Codex must be able to write to a folder that it edits. Start it in one of yours, or with `--sandbox read-only`.',
  ],
];

const FOR_A_SETTING: Remedy[] = [
  [
    /execvp|failed to exec|shared librar/i,
    'Commands must be able to read Codex and the system. Let the permission profile extend ":workspace".',
  ],
  [/unreadable glob/, 'A ** pattern makes Codex read every folder here. Deny exact paths in its place.'],
  [/domain pattern/, 'Give each host as a bare name, such as example.com or *.example.com.'],
  [/Can't create file/, 'Codex cannot hide a path that it also guards and that does not exist. Leave that rule out.'],
];

/** Matches the errors of a system that denies bubblewrap its namespaces, or the mounts inside them. */
const NO_NAMESPACES = /namespace|[ug]id map|RTM_NEWADDR|make \/ slave|pivot_root/i;

const CONTAINER = `A container must allow user namespaces and mounts. Start it with:
--security-opt seccomp=unconfined --security-opt apparmor=unconfined
Codex's own container also adds SYS_ADMIN, SYS_CHROOT, SETUID, SETGID, SYS_PTRACE and NET_ADMIN with --cap-add, and a setuid bwrap.`;

const APPARMOR = `AppArmor restricts user namespaces here. On Ubuntu 24.04, run:
sudo apt install bubblewrap apparmor-profiles apparmor-utils
sudo install -m 0644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict
On 25.04, installing bubblewrap is enough.`;

/** Advice for a known sandbox error. `failsAnyway` means that even the default workspace sandbox fails to start. */
export function sandboxRemedy(fault: string, failsAnyway = false, read = readSystemFile): string | undefined {
  const known = [...FOR_THE_PLACE, ...(failsAnyway ? [] : FOR_A_SETTING)].find(([cause]) => cause.test(fault))?.[1];
  if (known || !NO_NAMESPACES.test(fault)) return known;
  const isContainer = ['/.dockerenv', '/run/.containerenv'].some((marker) => read(marker) !== undefined);
  if (isContainer || /make \/ slave|pivot_root/.test(fault)) return CONTAINER;
  if (read('/proc/sys/kernel/apparmor_restrict_unprivileged_userns')?.trim() === '1') return APPARMOR;
  return 'The system must allow user namespaces. Install its bubblewrap package, and check that the sysctl user.max_user_namespaces is not 0.';
}
