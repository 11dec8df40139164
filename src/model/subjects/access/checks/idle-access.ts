import { entriesAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, setting, shown, topFile } from '../../../checks/parts.ts';
import { canRunCommands, PROXY_FEATURE, READ_ONLY, selectedChain } from '../policy.ts';

/** A profile starts from nothing, unless it extends a built-in one. */
export const checkUnreadableSystem: Check = ({ resolutions }) =>
  resolutions.flatMap((resolution): Finding | [] => {
    const { access } = resolution;
    const base = selectedChain(resolution).at(-1);
    if (base === undefined || access.unresolved || canRunCommands(access)) return [];
    const path = ['permissions', base];
    const file = topFile(resolution, path);
    const isBare = !entriesAt(resolution.merged, path).some(([key]) => key === 'extends');
    return {
      id: 'no-commands',
      impact: 'unusable',
      ...at(file, path),
      message: `No command runs: ${shown([], access.name)} does not let them read the system's own programs.`,
      remedy: `Add extends = "${READ_ONLY}", or grant ":minimal" = "read" and each folder that tools need.`,
      fixes: isBare ? [setting(file, [...path, 'extends'], READ_ONLY)] : [],
      restsOn: 'other-layers',
    };
  });

export const checkUnixSockets: Check = ({ setup, resolutions }) =>
  (['linux', 'wsl'].includes(setup.machine.platform) ? resolutions : []).flatMap((resolution) =>
    [PROXY_FEATURE, ...selectedChain(resolution).map((name) => ['permissions', name, 'network'])]
      .map((table) => [...table, 'unix_sockets'])
      .filter((path) => entriesAt(resolution.merged, path).some(([, word]) => word === 'allow'))
      .map(
        (path): Finding => ({
          id: 'idle-setting',
          impact: 'ignored',
          ...at(topFile(resolution, path), path),
          message: 'On Linux, Codex cannot open single Unix sockets, so this list does nothing.',
          remedy: 'It works on macOS. Here, approve the commands that need a socket.',
          restsOn: 'machine',
        }),
      ),
  );
