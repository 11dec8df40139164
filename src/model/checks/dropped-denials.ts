import { lostDenials } from '../access/compare.ts';
import { nameRules } from '../access/describe.ts';
import { deniedBy, sameTarget } from '../access/reach.ts';
import { inheritedBy } from '../resolve.ts';
import { isProjectFile } from '../setup.ts';
import { listOf } from '../words.ts';
import type { Finding } from './finding.ts';
import { at, fixBy } from './parts.ts';
import { withDenials } from './reselect.ts';
import type { Check } from './subject.ts';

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
