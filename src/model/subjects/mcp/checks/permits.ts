import { formatKey } from '../../../../toml/keys.ts';
import { stringAt, stringsAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, shown, topFile } from '../../../checks/parts.ts';
import { launchCommand } from '../../../config/resolve.ts';
import { listOf } from '../../../words.ts';
import { modeOf } from '../../access/policy.ts';
import { enabledServers, type Server } from './starts.ts';

const POLICY = ['approval_policy'];

/** A server that has approval settings has been thought about. With full access, Codex asks about no tool. */
function isRefused({ resolution: { approval, access }, table }: Server): boolean {
  const isUndecided = table.default_tools_approval_mode === undefined && table.tools === undefined;
  return isUndecided && approval.policy === 'never' && modeOf(access) !== 'danger-full-access';
}

export const checkUnapprovedTools: Check = (input) => {
  const refused = enabledServers(input).filter(isRefused);
  return [...new Set(refused.map(({ resolution }) => resolution))].map((resolution): Finding => {
    const names = refused.flatMap((server) => (server.resolution === resolution ? formatKey([server.name]) : []));
    return {
      id: 'mcp-approval',
      impact: 'ignored',
      ...at(topFile(resolution, POLICY), POLICY),
      message: `\`${launchCommand(resolution.profile)}\` never asks, so it refuses the tools of ${listOf(names)} unless they are marked read-only.`,
      remedy: 'Give each server default_tools_approval_mode: "approve" runs its tools, and "auto" keeps this.',
    };
  });
};

/** The programs that fetch a package and run it, with the words that come before its name. */
const FETCHER =
  /^(?:cmd(?:\.exe)? \/c )?(?:\S*[\\/])?(?:npx|bunx|uvx|pnpx|(?:pnpm|yarn) dlx|pipx run)(?:\.cmd|\.exe)? (.*)/i;

/** The package that a server fetches with no exact version. */
function unpinnedPackage({ table }: Server): string | undefined {
  const words = FETCHER.exec([stringAt(table, ['command']), ...stringsAt(table, ['args'])].join(' '))?.[1]?.split(' ');
  if (!words || words.some((word) => /^--(no-install|no|offline)$|(@v?|==)\d+\.\d+\.\d|[@#][\da-f]{40}$/.test(word)))
    return undefined;
  const name = words.find((word) => !word.startsWith('-') && !/^\d/.test(word));
  return name !== undefined && /^[@a-z]/i.test(name) ? name : undefined;
}

export const checkUnpinnedServers: Check = (input) =>
  enabledServers(input).flatMap((server): Finding | [] => {
    const name = unpinnedPackage(server);
    const path = [...server.path, server.table.args ? 'args' : 'command'];
    if (name === undefined) return [];
    return {
      id: 'unpinned-server',
      impact: 'advice',
      isRisk: true,
      ...at(topFile(server.resolution, path), path),
      message: `${server.title} runs any new release of ${shown([], name)}, outside the sandbox.`,
      remedy: 'Name an exact version.',
      cause: 'unpinned',
    };
  });
