import type { Message } from '../../model/review.ts';
import { maskInside } from '../../model/secrets/mask.ts';
import { listRules, type RulesListing } from '../../model/subjects/rules/listing.ts';
import { maskedPattern } from '../../model/subjects/rules/words.ts';
import { listingLines } from '../../report/rules-list.ts';
import { droppedRules } from '../../report/rules-test.ts';
import { parseWithCodex } from '../../system/codex/rules.ts';
import { resolveLaunch } from '../launch.ts';
import { printMessages, printResult, type Run } from '../session.ts';

function toJson(listing: RulesListing[], isDropped: boolean): object {
  return {
    files: listing.map(({ path, layer, skipped, computed }) => ({
      file: path,
      layer,
      loaded: !skipped && (!isDropped || layer === 'requirements'),
      skipped,
      computed,
    })),
    rules: listing.flatMap(({ rules, layer, skipped }) =>
      rules.map(({ pattern, decision, justification, file, line, overriddenBy, isVoided }) => ({
        pattern: maskedPattern(pattern).map((words) => (words.length === 1 ? words[0] : words)),
        decision,
        justification: justification && maskInside(justification),
        file,
        line: line ?? null,
        layer,
        inEffect: !skipped && !overriddenBy && !isVoided && (!isDropped || layer === 'requirements'),
      })),
    ),
    hosts: listing.flatMap(({ hosts }) => hosts),
  };
}

export const list: Run = async (session) => {
  const resolution = resolveLaunch(session);
  const listing = listRules(resolution).filter(({ layer }) => !session.flags.project || layer === 'project');
  const loaded = listing.flatMap(({ source, skipped, layer }) => (skipped || layer === 'requirements' ? [] : source));
  const answer = loaded.length > 0 ? await parseWithCodex(loaded) : undefined;
  const errors: Message[] = [
    ...loaded.flatMap(({ path, fault }): Message | [] =>
      fault
        ? {
            severity: 'error',
            ...fault,
            message: (fault.isOurLimit ? '' : 'No session will start. ') + fault.message,
            place: { file: path },
          }
        : [],
    ),
    ...(answer && 'faults' in answer ? answer.faults.map(droppedRules) : []),
  ];
  printResult(
    session,
    () => toJson(listing, errors.length > 0),
    () => listingLines(listing, session.machine),
  );
  const unchecked: Message[] =
    answer && 'reason' in answer
      ? [{ severity: 'warning', message: `Codex's check did not run: ${answer.reason}.` }]
      : [];
  printMessages(session.machine, [...errors, ...unchecked]);
  return errors.length > 0 ? 1 : 0;
};
