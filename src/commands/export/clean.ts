import type { Message } from '../../model/core/checks/finding.ts';
import type { Omission } from '../../model/core/config/codex-state.ts';
import { type ConfigFile, placeOf } from '../../model/core/config/setup.ts';
import { LEGACY_PROFILES_KEY } from '../../model/core/keys/profiles.ts';
import { secretsIn } from '../../model/core/secrets/mask.ts';
import { type StandIn, standInsFor } from '../../model/core/secrets/stand-ins.ts';
import { type ExportForm, machineStateIn } from '../../model/engine/machine-state.ts';
import type { Line } from '../../report/line.ts';
import { maskComments } from '../../report/mask.ts';
import { standInLines } from '../../report/omissions.ts';
import { parseToml } from '../../toml/parse.ts';
import { allComments } from '../../toml/scan.ts';
import { namesAt, type TomlTable } from '../../toml/values.ts';
import { withoutOmissions, withoutSecrets } from '../../writers/portable.ts';

interface PortableConfig {
  text: string;
  omissions: Omission[];
  standIns: StandIn[];
  maskedComments: number;
}

export function knownSecrets(data: TomlTable): string[] {
  return [...secretsIn(data).map(({ text }) => text), ...standInsFor(data).map(({ secret }) => secret)];
}

/** A config's text without its secrets and machine state, with a record of what was removed. */
export function portableConfig({ doc }: ConfigFile, carrier?: ExportForm): PortableConfig {
  const state = machineStateIn(doc.data, carrier);
  const settings = withoutOmissions(doc, state);
  // Mask comments before removing the secrets, since the key beside a comment shows whether it holds a secret.
  const masked = parseToml(maskComments(settings.text, knownSecrets(settings.data)));
  const { portable, standIns, omissions } = withoutSecrets(masked);
  const originals = new Set(allComments(settings.text));
  const maskedComments = allComments(portable.text).filter((comment) => !originals.has(comment)).length;
  return { text: portable.text, omissions: [...state, ...omissions], standIns, maskedComments };
}

/** Warns of old `[profiles]` tables. Codex ignores them silently, so the user may not know that they are there. */
export function legacyWarning(file: ConfigFile): Message[] {
  if (namesAt(file.doc.data, [LEGACY_PROFILES_KEY]).length === 0) return [];
  const message = 'Codex no longer reads [profiles] tables, and `apply` refuses them.';
  const remedy = 'Run `codex-setup doctor --fix`, then export again.';
  return [{ severity: 'warning', message, remedy, place: placeOf(file, [LEGACY_PROFILES_KEY]) }];
}

/** Tells the user what an export left out, and which environment variables replace its secrets. */
export function removalLines(leftOut: readonly Line[], standIns: StandIn[]): Line[] {
  return [
    ...(leftOut.length > 0 ? ['Left out:', ...leftOut] : []),
    ...(standIns.length > 0 ? ['Set these variables wherever the export is used:', ...standInLines(standIns)] : []),
  ];
}
