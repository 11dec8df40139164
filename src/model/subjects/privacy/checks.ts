import { valueAt } from '../../../toml/values.ts';
import { checkWeakSettings } from '../../checks/weak-settings.ts';

const HISTORY = ['history', 'persistence'];
const NO_TELEMETRY = ['shell_environment_policy', 'set', 'CODEX_NO_TELEMETRY'];

export const checkWeakPrivacy = checkWeakSettings(({ merged }) => [
  {
    applies: valueAt(merged, HISTORY) === 'none',
    path: HISTORY,
    message: 'With no history, Codex still writes each transcript to sessions/.',
    remedy: '`codex exec --ephemeral` writes none.',
  },
  {
    applies: valueAt(merged, NO_TELEMETRY) !== undefined,
    path: NO_TELEMETRY,
    message: 'Codex does not read CODEX_NO_TELEMETRY.',
    remedy: 'Set analytics.enabled = false.',
  },
]);
