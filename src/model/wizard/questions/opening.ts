import { fileAt } from '../../core/config/setup.ts';
import { type Ask, type Choice, choiceQuestion, goTo } from '../../core/forms/question.ts';
import { shortPath, shortPlace } from '../../core/machine.ts';
import { counted } from '../../core/words.ts';

const QUIT = goTo('quit', 'Quit', 'quit');

export const askAboutReadOnly: Ask = ({ context: { setup, file, readOnly = file } }) => {
  const intro = [
    ...(readOnly === file ? [] : [`It links to ${readOnly}.`]),
    'It will be left alone. Your answers can be printed as TOML, for you to add where the file comes from.',
  ];
  const goOn = goTo('print', 'Go on, and print the TOML at the end', undefined);
  return choiceQuestion(`${shortPath(setup.machine, file)} is read-only`, intro, [goOn, QUIT]);
};

export const askAboutRepair: Ask = ({ context: { setup, file, checkup }, answers }) => {
  const errors = checkup?.problems.filter(({ severity }) => severity === 'error') ?? [];
  const left = errors.filter(({ isRepairable }) => !isRepairable).length;
  const canRepair = left < errors.length;
  const remaining =
    left > 0 ? `${counted(left, 'error')} will be left for you: see \`codex-setup doctor\`.` : 'That leaves no error.';
  const repairIt: Choice = {
    id: 'repair',
    label: 'Repair first',
    hint: 'recommended',
    details: () => [['Means', `You see the changes on the last screen, before anything is saved. ${remaining}`]],
    choose: () => ({ answers: { ...answers, repair: checkup?.repair([]) } }),
  };
  const goOn: Choice = {
    id: 'skip',
    label: 'Go on without repairing',
    unavailable: fileAt(setup, file).fault && 'a file that does not parse cannot be edited',
    choose: () => ({ answers: { ...answers, repair: null } }),
  };
  const intro = errors.map(
    ({ place, message, remedy }) => `• ${shortPlace(setup.machine, place)}  ${message}${canRepair ? '' : ` ${remedy}`}`,
  );
  const options = [...(canRepair ? [repairIt] : []), goOn, QUIT];
  // Preselect the repair only if Codex cannot start. If Codex works, pressing Enter must change nothing.
  const initial =
    (answers.repair === undefined ? checkup?.stopsCodex : answers.repair) && canRepair ? 'repair' : 'skip';
  return { ...choiceQuestion(`Your config has ${counted(errors.length, 'error')}`, intro, options), initial };
};
