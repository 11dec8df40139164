import { UsageFailure } from '../../../core/failure.ts';
import { networkChanges, networkIn } from './network.ts';
import type { Tick } from './tick.ts';

const NAME = /^(\*{1,2}\.)?[a-z\d_]([a-z\d_-]*[a-z\d_])?(\.[a-z\d_]([a-z\d_-]*[a-z\d_])?)*$/;

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1)$/.test(host);

/** Checks and normalises a typed host name. A URL is refused, since Codex would then start no session. */
export function hostName(typed: string): string {
  const name = typed.toLowerCase().replace(/\.$/, '');
  if (NAME.test(name) || name === '::1') return name;
  if (/^\*+$/.test(name)) throw new UsageFailure('A host cannot be "*".', 'Use --network to allow every host.');
  // Leave the typed text out of the message, since a URL can contain a password.
  const remedy = 'For example: example.com, or *.example.com for the hosts below it.';
  throw new UsageFailure('A host is a name alone, with no scheme, port or path.', remedy);
}

export const HOSTS_TICK: Tick = {
  flag: 'host',
  label: 'Reach hosts that I name',
  means: 'Commands can download from these hosts, such as your package registry, and from no other.',
  cost: "It takes Codex's experimental proxy, which kills a command that calls any other host, so update checks are switched off. A host that takes uploads is a way out for data.",
  needs: 'sandbox',
  list: {
    title: 'Which hosts may commands reach?',
    example: 'example.com',
    more: 'or *.example.com for the hosts below it',
    read: (typed) => [hostName(typed)],
  },
  read: (site) => networkIn(site).hosts,
  write: (site, hosts) =>
    hosts.length + networkIn(site).hosts.length > 0 ? networkChanges(site, { hosts, open: undefined }) : [],
  conflicts: (_, { network }) => [
    [network.length > 0, 'Named hosts cannot be had with the whole network.', 'Drop --network, or add --host none.'],
  ],
};
