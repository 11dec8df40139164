import { Failure, type Place } from '../../model/failure.ts';

export function conflict(what: string, place: Place): Failure {
  return new Failure(
    `Cannot undo: ${what}.`,
    'Nothing was written. Put that back as it was and undo again, or drop this step with `codex-setup undo --skip`.',
    place,
  );
}
