import { counted } from '../../words.ts';
import { describeChanges } from '../changes.ts';
import type { Ask, Move, Progress } from '../question.ts';

const askToDrop: Ask = (progress) => ({
  kind: 'choice',
  id: 'leave',
  title: `Quit without saving ${counted(describeChanges(progress).length, 'change')}?`,
  initial: 'review',
  options: [
    { id: 'review', label: 'No, review and save…', choose: () => ({ next: 'review' }) },
    { id: 'quit', label: 'Yes, quit', choose: () => ({ next: 'quit' }) },
  ],
});

/** Going back from the home screen ends the run. One Esc too many must not lose what was changed. */
export function askToLeave(progress: Progress): Move {
  return { next: describeChanges(progress).length > 0 ? askToDrop : 'close' };
}
