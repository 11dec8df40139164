import { MANAGED_FILE, pathsOn } from '../paths.ts';
import type { Finding } from './finding.ts';
import type { Check, CheckInput } from './input.ts';

const WINDOWS_HOMES = '/mnt/c/Users';

function managedOnWindows({ setup: { machine }, host }: CheckInput): Finding[] {
  const file = pathsOn(machine.platform).join(machine.codexHome, MANAGED_FILE);
  if (machine.platform !== 'win32' || host.kindOf(file) !== 'file') return [];
  const message = 'On Windows, Codex does not read this file.';
  const remedy = 'An administrator sets limits in %ProgramData%\\OpenAI\\Codex\\requirements.toml.';
  return [{ id: 'unread-config', impact: 'ignored', file, message, remedy, restsOn: 'machine' }];
}

/** Other people's homes cannot be read from here, so the one that is found is the user's. */
function windowsSideOfWsl({ setup: { machine, user }, host }: CheckInput): Finding[] {
  return (machine.platform === 'wsl' ? host.namesIn(WINDOWS_HOMES) : []).flatMap((name): Finding | [] => {
    const home = `${WINDOWS_HOMES}/${name}/.codex`;
    const file = `${home}/config.toml`;
    if (host.kindOf(file) !== 'file' || host.realPath(file) === host.realPath(user.path)) return [];
    return {
      id: 'unread-config',
      impact: 'advice',
      file,
      message: 'Codex on Windows has this config, which Codex in WSL does not read. What you change here stays here.',
      remedy: `Run codex-setup on Windows too, or share one config by setting CODEX_HOME to ${home}.`,
      restsOn: 'machine',
    };
  });
}

/** Files that look like settings of this Codex, and are not. */
export const checkUnreadConfigs: Check = (input) => [...managedOnWindows(input), ...windowsSideOfWsl(input)];
