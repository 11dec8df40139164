import { dirname } from 'node:path';
import type { FileAnswers } from '../../model/answers.ts';
import { allEfforts, type ModelInfo, SNAPSHOT_CATALOG } from '../../model/catalog.ts';
import type { Setup } from '../../model/config/setup.ts';
import { Failure, UsageFailure } from '../../model/failure.ts';
import { isHomeRelative, type Machine, resolvePath } from '../../model/paths.ts';
import type { AccessChoice } from '../../model/subjects/access/choice.ts';
import { realFolder } from '../../system/machine.ts';
import type { Session } from '../session.ts';
import { readFlags } from './read.ts';

/** A folder as it goes into the config. `~` stays, so that the file still suits another machine. */
export function writableFolder(machine: Machine, typed: string): string {
  try {
    const real = realFolder(machine.cwd, typed && resolvePath(machine, machine.cwd, typed));
    // Codex would look for denied files all over the disk, and every command would fail.
    if (dirname(real) === real)
      throw new Failure('The whole disk cannot be a writable folder.', 'Name the folders that commands need.');
    return isHomeRelative(typed) && !typed.includes('..') ? typed.replace(/(?<=.)\/+$/, '') : real;
  } catch (error) {
    throw error instanceof Failure ? new UsageFailure(error.message, error.remedy, error.place) : error;
  }
}

/** Codex is asked only about an effort that the snapshot lacks. */
async function modelsFor(effort: string | undefined): Promise<ModelInfo[]> {
  const { models } = SNAPSHOT_CATALOG;
  if (effort === undefined || allEfforts(models).includes(effort)) return models;
  const installed = await (await import('../../system/codex/catalog.ts')).installedCatalog();
  return 'models' in installed ? [...models, ...installed.models] : models;
}

export async function answersFromFlags(
  { machine, flags }: Session,
  setup: Setup,
  file: string,
  preselected?: AccessChoice,
): Promise<FileAnswers> {
  const writable = flags.writable?.map((folder) => writableFolder(machine, folder));
  return readFlags({ ...flags, writable }, setup, file, await modelsFor(flags.effort), preselected);
}
