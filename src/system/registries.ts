import { parse } from 'node:path';
import type { Setup } from '../model/core/config/setup.ts';
import { findToolchains, namesOfProgram } from '../model/subjects/toolchains/index.ts';
import { host, outputOf } from './host.ts';

/** Keeps Corepack, Go and npm from downloading anything when they are asked for their settings. */
const OFFLINE = { COREPACK_ENABLE_NETWORK: '0', GOTOOLCHAIN: 'local', npm_config_update_notifier: 'false' };

/** Extracts the host names from the URLs in a package manager's output. Only the part matching `within` is searched. */
export function hostsIn(answer: string, within = /.*/s): string[] {
  const addresses = within.exec(answer)?.[0].match(/https?:\/\/[^\s,|()'"]+/g) ?? [];
  return addresses.flatMap((address) => (URL.canParse(address) ? new URL(address).hostname : []));
}

/** The hosts that the user's package managers download from. */
export function registryHosts(setup: Setup): string[] {
  // Run the package managers in `/`. In a project or temp folder, an untrusted file could change their answers.
  const cwd = parse(setup.machine.home).root;
  const hosts = findToolchains(setup).flatMap((toolchain) => {
    const { registries } = toolchain;
    const [name = '', ...args] = registries?.command ?? [];
    const program = registries && namesOfProgram(toolchain, name).find(host.findProgram);
    return program ? hostsIn(outputOf(program, args, cwd, 3000, OFFLINE), registries.within) : [];
  });
  return [...new Set(hosts)];
}
