/** The hosts of the addresses in a package manager's answer, or in the part of it that `within` matches. */
export function hostsIn(answer: string, within = /.*/s): string[] {
  const addresses = within.exec(answer)?.[0].match(/https?:\/\/[^\s,|()'"]+/g) ?? [];
  return addresses.flatMap((address) => (URL.canParse(address) ? new URL(address).hostname : []));
}
