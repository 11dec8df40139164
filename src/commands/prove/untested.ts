import { Failure } from '../../model/failure.ts';
import { sandboxRemedy } from '../../model/start-faults.ts';

/** Nothing could be tried. `--json` still gives a result for it. */
export class Untested extends Failure {
  constructor(...[cause, remedy, place]: ConstructorParameters<typeof Failure>) {
    super(`Nothing was tested: ${cause}`, remedy, place);
  }
}

export const noSandbox = (reason: string): Untested =>
  new Untested(`Codex's sandbox could not start. ${reason}`, sandboxRemedy(reason));
