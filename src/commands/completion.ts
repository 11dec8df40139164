import { UsageFailure } from '../model/failure.ts';
import { didYouMean, quotedChoices } from '../model/words.ts';
import { verbatim } from '../report/line.ts';
import { SCRIPTS } from './completion/scripts.ts';
import { printResult, type Run } from './session.ts';

export const completion: Run = async (session, [shell = '']) => {
  const script = SCRIPTS.get(shell);
  if (script === undefined) {
    const shells = [...SCRIPTS.keys()];
    throw new UsageFailure(
      `There is no completion for "${shell}".`,
      `${didYouMean(shell, shells)}Use ${quotedChoices(shells)}.`,
    );
  }
  printResult(
    session,
    () => ({ shell, script }),
    () => script.trimEnd().split('\n').map(verbatim),
  );
  return 0;
};
