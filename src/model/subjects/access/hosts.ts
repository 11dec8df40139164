import { UsageFailure } from '../../failure.ts';

const NAME = /^(\*{1,2}\.)?[a-z\d_]([a-z\d_-]*[a-z\d_])?(\.[a-z\d_]([a-z\d_-]*[a-z\d_])?)*$/;

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1)$/.test(host);

/** A typed host as Codex's proxy wants it. With an address in its place, Codex loads and then starts no session. */
export function hostName(typed: string): string {
  const name = typed.toLowerCase().replace(/\.$/, '');
  if (NAME.test(name) || name === '::1') return name;
  if (/^\*+$/.test(name)) throw new UsageFailure('A host cannot be "*".', 'Use --network to allow every host.');
  const address = name.includes('://') ? name : `https://${name}`;
  const meant = URL.canParse(address) ? new URL(address).hostname : '';
  // An address can hold a password, so it is not repeated.
  throw new UsageFailure(
    'A host is a name alone, with no scheme, port or path.',
    NAME.test(meant) ? `Give ${meant}.` : 'For example: example.com, or *.example.com for the hosts below it.',
  );
}
