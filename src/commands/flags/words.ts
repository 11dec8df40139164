import type { FileAnswers } from '../../model/answers.ts';
import { NO_KEY } from '../../model/settings.ts';
import type { AccessChoice } from '../../model/subjects/access/choice.ts';
import { asTyped } from '../../model/subjects/access/denied.ts';
import { askedAbout } from '../../model/subjects/approval/policy.ts';
import { isTable, type TomlValue } from '../../toml/values.ts';

function approvalWord(policy: TomlValue): string {
  return isTable(policy) ? `granular:${askedAbout(policy).map(({ key }) => key)}` : String(policy);
}

function accessWords(access: AccessChoice): string[] {
  if (access.system === 'default') return ['--permissions', NO_KEY];
  const { network, writable = [], denied = [], allow = [], hide = [], hosts = [] } = access.refine ?? {};
  return [
    access.system === 'sandbox_mode' ? '--sandbox' : '--permissions',
    access.name,
    ...(network === undefined ? [] : [network ? '--network' : '--no-network']),
    ...writable.flatMap((folder) => ['--writable', folder]),
    ...denied.flatMap((pattern) => ['--deny', asTyped(pattern)]),
    ...(allow.length > 0 ? ['--allow', allow.join()] : []),
    ...(hide.length > 0 ? ['--hide', hide.join()] : []),
    ...hosts.flatMap((host) => ['--host', host]),
  ];
}

/** The flags that give these answers: the reverse of `readFlags`. */
export function flagWords({ provider, model, effort, approval, access, windowsSandbox }: FileAnswers): string[] {
  const flag = (name: string, word: string | null | undefined): string[] =>
    word === undefined ? [] : [name, word ?? NO_KEY];
  return [
    ...flag('--provider', provider === null ? null : provider?.id),
    ...flag('--model', model),
    ...flag('--effort', effort),
    ...flag('--approval', approval === undefined || approval === null ? approval : approvalWord(approval)),
    ...(access ? accessWords(access) : []),
    ...flag('--windows-sandbox', windowsSandbox),
  ];
}
