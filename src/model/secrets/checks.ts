import { formatKey } from '../../toml/keys.ts';
import type { KeyPath } from '../../toml/values.ts';
import type { Finding } from '../checks/finding.ts';
import type { Check } from '../checks/input.ts';
import { at } from '../checks/parts.ts';
import { isProjectFile } from '../config/setup.ts';
import { pathsOn } from '../paths.ts';
import { maskInside, secretsIn } from './mask.ts';
import { isSecretName } from './names.ts';

const PLACEHOLDER = /\$\{|\{\{|<.*>|your[-_ ]|redacted|placeholder|change[-_]?me|x{6}|\*{3}|\.{3}|^(op:\/\/|[~/])/i;

/** Masking errs on the side of hiding. A warning must not, so a plain header or a stand-in does not count. */
function isRealSecret({ path, text }: { path: KeyPath; text: string }): boolean {
  const name = path.at(-1);
  const isNamedSecret = typeof name === 'number' || isSecretName(name ?? '');
  const looksRandom = text.length >= 12 && /\d|[a-z].*[A-Z]/.test(text);
  return !PLACEHOLDER.test(text) && (maskInside(text) !== text || (isNamedSecret && looksRandom));
}

export const checkLiteralSecrets: Check = ({ setup, views, host }) =>
  views.flatMap(({ file }) => {
    const { projects: _, profiles: __, ...settings } = file.doc.data;
    const secrets = secretsIn(settings).filter(isRealSecret);
    if (secrets.length === 0) return [];
    const isProject = isProjectFile(setup, file.path);
    const folder = pathsOn(setup.machine.platform).dirname(host.realPath(file.path) ?? file.path);
    if (!isProject && !host.checkoutOf(folder)) return [];
    return secrets.map(
      ({ path }): Finding => ({
        id: 'literal-secret',
        impact: 'ignored',
        ...at(file, path),
        message: `${formatKey(path)} holds a secret, in a file ${isProject ? 'of the project' : 'inside a git checkout'}.`,
        remedy:
          'Keep it in a variable, named by env_vars, bearer_token_env_var or env_key.\nIf it was committed, revoke it.',
      }),
    );
  });
