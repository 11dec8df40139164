import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, fixBy } from '../../../checks/parts.ts';
import { isProjectFile } from '../../../config/files.ts';
import { inheritedBy } from '../../../config/resolve.ts';
import { listOf } from '../../../words.ts';
import { lostDenials } from '../compare.ts';
import { nameRules } from '../describe.ts';
import { deniedBy, sameTarget } from '../policy.ts';
import { withDenials } from './access-fixes.ts';

/** Deny rules belong to a permission profile, so a layer that selects another one leaves them behind. */
export const checkDroppedDenials: Check = ({ setup, views }) =>
  views.flatMap((view): Finding | [] => {
    const { file, given } = view;
    const { access } = given;
    const [selection] = access.selections;
    if (file === setup.user || selection?.file !== file.path || access.unresolved) return [];
    const lost = lostDenials(inheritedBy(setup, file.path).access, access, setup.machine);
    if (lost.length === 0) return [];
    const isProject = isProjectFile(setup, file.path);
    const missing = lost.filter((rule) => !deniedBy(access).some((kept) => sameTarget(kept, rule)));
    return {
      id: 'dropped-denials',
      // Whoever starts their own profile with no sandbox expects no protection.
      impact: access.sandboxed || isProject ? 'unprotected' : 'advice',
      ...at(file, [selection.key]),
      message: `${isProject ? 'This project' : `Profile ${given.profile}`} drops your deny rules, so commands can read ${listOf(nameRules(lost, setup.machine))}.`,
      remedy: 'Select a permission profile that has the same deny rules.',
      fixes: access.sandboxed && missing.length > 0 ? [fixBy(file, ...withDenials(view, missing))] : [],
    };
  });
