import { type Check, defineCheck, type Fault, whereMerged } from '../../core/checks/check.ts';
import type { Comparison, Effect } from '../../core/config/effect.ts';
import { findFileKind, isTextDocument, relativeName } from '../../core/config/files.ts';
import {
  EXPERIMENTAL_COMPACT_PROMPT_FILE,
  MODEL_CATALOG_JSON,
  MODEL_INSTRUCTIONS_FILE,
  PROJECT_DOC_MAX_BYTES,
} from '../../core/keys/instructions.ts';
import { shortPath } from '../../core/machine.ts';
import type { Subject } from '../../core/subject.ts';
import type { Instructions } from './files.ts';

export { commandsToTry, type Repository, repositoryCommands } from './commands.ts';
export { draftAgentsFile } from './draft.ts';
export {
  AGENTS_FILE,
  type FileStart,
  INSTRUCTION_NAMES,
  type InstructionFile,
  type Instructions,
  instructionsOf,
} from './files.ts';
export { sharedSections } from './merge.ts';

const INSTRUCTIONS_CUT = defineCheck('instructions-cut', 'ignored', {
  codexDoes: 'Cuts AGENTS.md files at the size limit',
});

/** The check for AGENTS.md files that are cut short. The caller reads the files, since this code has no disk access. */
export function checkInstructions({ files, limit }: Instructions): Check {
  const find = (): Fault[] =>
    files.flatMap(({ path, state, bytes, loadedBytes, cutLine }) => {
      if (state !== 'cut' && state !== 'dropped') return [];
      const lost =
        state === 'cut' ? `Codex reads only ${loadedBytes} of these ${bytes} bytes` : 'Codex reads none of this file';
      return {
        file: path,
        line: cutLine,
        message: `${lost}: a project's instructions share a limit of ${limit}.`,
        remedy: `Shorten them, or raise ${PROJECT_DOC_MAX_BYTES}.`,
      };
    });
  return { ...INSTRUCTIONS_CUT, find };
}

/** The keys that name a file which Codex must read in order to start. */
const FILE_KEYS = [MODEL_CATALOG_JSON, MODEL_INSTRUCTIONS_FILE, EXPERIMENTAL_COMPACT_PROMPT_FILE];

const MISSING_FILE = defineCheck('missing-file', 'fatal', {
  codexDoes: 'Stops when a catalog or prompt file is missing',
  find: whereMerged(FILE_KEYS, ({ path, value }, { setup, host }) => {
    const kind = typeof value === 'string' && host.kindOf(value);
    if (kind !== 'missing' && kind !== 'folder') return;
    return {
      message: `${path} names ${shortPath(setup.machine, String(value))}, which ${kind === 'folder' ? 'is a folder' : 'does not exist'}.`,
      remedy: "Put the file there, or remove the setting. A relative path starts at this file's folder.",
      restsOn: 'machine',
    };
  }),
});

/**
 * Reports changed instructions, roles and scripts in Codex's home. Scripts are included because a hook stays trusted
 * even when someone changes its script.
 */
const compareHomeFiles: Comparison = ({ setup: was }, { setup }) =>
  [...setup.texts.values()].flatMap(({ path, text }): Effect | [] => {
    const { machine } = setup;
    const old = was.texts.get(path)?.text;
    if (text === undefined || text === old || !relativeName(machine, machine.codexHome, path)) return [];
    if (findFileKind(setup, path) === 'rules') return [];
    const kind = isTextDocument(path) ? 'instructions-file' : 'program-file';
    return { kind, key: [], before: old !== undefined, after: shortPath(machine, path) };
  });

const describeFile = ({ before, after }: Effect): string => `${after} is ${before ? 'changed' : 'added'}`;

export const INSTRUCTIONS: Subject = {
  checks: [MISSING_FILE, INSTRUCTIONS_CUT],
  comparisons: [compareHomeFiles],
  effectWords: { 'program-file': describeFile, 'instructions-file': describeFile },
};
