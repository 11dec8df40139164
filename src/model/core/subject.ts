import type { Edit } from '../../toml/edits.ts';
import type { TomlTable } from '../../toml/values.ts';
import type { Check } from './checks/check.ts';
import type { Comparison, EffectWords } from './config/effect.ts';

/** What one area of the config, such as `mcp` or `hooks`, exports from `subjects/NAME/index.ts` for the engine. */
export interface Subject {
  checks?: readonly Check[];
  /** Functions that list what a config change newly allows. They judge keys that cannot be judged one at a time. */
  comparisons?: readonly Comparison[];
  effectWords?: EffectWords;
  /** Extra edits for merging `source` into `target`, such as removing a key that conflicts with a merged one. */
  mergeEdits?(source: TomlTable, target: TomlTable): Edit[];
}
