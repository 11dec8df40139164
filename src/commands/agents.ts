import { dirname, join } from 'node:path';
import type { Resolution } from '../model/core/config/resolve.ts';
import { Failure } from '../model/core/failure.ts';
import { PROJECT_DOC_FALLBACK_FILENAMES, PROJECT_DOC_MAX_BYTES } from '../model/core/keys/instructions.ts';
import { type Machine, pathsOn, shortPath } from '../model/core/machine.ts';
import { counted } from '../model/core/words.ts';
import {
  AGENTS_FILE,
  draftAgentsFile,
  INSTRUCTION_NAMES,
  type InstructionFile,
  type Instructions,
  repositoryCommands,
} from '../model/subjects/instructions/index.ts';
import { bold, dim, indented, type Line, type Span, section, table, verbatim, warn } from '../report/line.ts';
import { shellCommand } from '../report/shell.ts';
import { isNameTaken } from '../system/host.ts';
import { loadInstructions, repositoryAt } from '../system/instructions.ts';
import { stringsAt } from '../toml/values.ts';
import { print, printJson, type Run, type Session } from './shared/session.ts';
import { resolveLaunch } from './shared/target.ts';
import { write } from './write/index.ts';

const existingIn = (folder: string): string | undefined =>
  INSTRUCTION_NAMES.map((name) => join(folder, name)).find(isNameTaken);

function initAgents(session: Session, resolution: Resolution): Promise<number> {
  const { root, cwd } = resolution.setup.project;
  // Draft AGENTS.md at the project's root, or in the working folder if -C was given or the root has an AGENTS.md.
  const folder = session.flags.C === undefined && !existingIn(root) ? root : cwd;
  const path = join(folder, AGENTS_FILE);
  const commands = repositoryCommands(repositoryAt(folder));
  // Codex reads a fallback such as CLAUDE.md only in a folder with no AGENTS.md. Warn about each file that the new
  // AGENTS.md would displace.
  const unread = loadInstructions(resolution).files.filter((file) => file.loadedBytes && dirname(file.path) === folder);
  const summary = ['Fill in each TODO, then commit it.'];
  if (folder !== root)
    summary.push("A session that starts in this folder reads it after the root's, so keep only what differs here.");
  return write(session, resolution.setup, {
    policy: { name: 'built' },
    changes: () => {
      const file = existingIn(folder);
      if (file) throw new Failure('It exists already, so nothing was written.', 'Edit it, or move it away.', { file });
      return [{ op: 'write', file: path, text: draftAgentsFile(commands), form: { mode: 0o644 } }];
    },
    describe: () => ({
      risks: unread.map((file) => ({ kind: 'unread-instructions', file: file.path })),
      summary,
      json: { commands },
    }),
  });
}

function fate({ state, scope, cutLine, loadedBytes, hiddenBy = '' }: InstructionFile, { platform }: Machine): Span {
  return {
    loaded: dim(scope === 'global' ? 'loaded in every folder' : 'loaded'),
    cut: warn(`cut at line ${cutLine}, after ${counted(loadedBytes, 'byte')}`),
    dropped: warn('not loaded: past the limit'),
    hidden: warn(`hidden by ${pathsOn(platform).basename(hiddenBy)}`),
    empty: dim('empty'),
    unreadable: warn('cannot be read'),
    untrusted: warn('not loaded: project untrusted'),
  }[state];
}

function limitLines({ files, limit }: Instructions): Line[] {
  const own = files.filter(({ scope }) => scope === 'project');
  if (own.length === 0) return ['This project has none. `codex-setup agents --init` drafts one.'];
  const wanted = own.filter(({ state }) => ['loaded', 'cut', 'dropped'].includes(state));
  const needed = wanted.reduce((sum, { bytes }) => sum + bytes, 0);
  if (needed <= limit) return [dim(`The project's files use ${needed} of the limit of ${counted(limit, 'byte')}.`)];
  return [
    `The project's files are ${counted(needed - limit, 'byte')} over the limit of ${limit}.`,
    `Shorten them, or run \`codex-setup set ${PROJECT_DOC_MAX_BYTES} ${needed}\`.`,
  ];
}

function instructionLines(instructions: Instructions, machine: Machine): Line[] {
  const { files } = instructions;
  const here = shortPath(machine, machine.cwd);
  if (files.length === 0) return [`Codex finds no AGENTS.md for ${here}.`, '`codex-setup agents --init` drafts one.'];
  const loaded = files.filter(({ loadedBytes }) => loadedBytes > 0);
  const digits = Math.max(...files.map(({ bytes }) => String(bytes).length));
  const rows = files.map((file) => [
    loaded.includes(file) ? String(loaded.indexOf(file) + 1) : '',
    shortPath(machine, file.path),
    `${String(file.bytes).padStart(digits)} B`,
    fate(file, machine),
  ]);
  const title = bold(`Instructions for ${here}, in Codex's order`);
  return [title, ...indented(table(rows)), '', ...limitLines(instructions)];
}

/** If a project has CLAUDE.md or GEMINI.md but no AGENTS.md, suggests the setting that makes Codex read it. */
function fallbackLines({ merged, setup: { project } }: Resolution, { files }: Instructions): Line[] {
  const isHere = (name: string): boolean => [project.root, project.cwd].some((dir) => isNameTaken(join(dir, name)));
  const name = files.some(({ scope }) => scope === 'project') ? undefined : ['CLAUDE.md', 'GEMINI.md'].find(isHere);
  if (name === undefined) return [];
  const names = JSON.stringify([...stringsAt(merged, [PROJECT_DOC_FALLBACK_FILENAMES]), name]);
  const command = shellCommand(['codex-setup', 'set', PROJECT_DOC_FALLBACK_FILENAMES, names]);
  const advice = `Codex does not read this project's ${name}. To use it where there is no AGENTS.md:`;
  return section(advice, [verbatim(`  ${command}`)]);
}

export const agents: Run<{ init?: boolean }> = async (session) => {
  const resolution = resolveLaunch(session);
  if (session.flags.init) return initAgents(session, resolution);
  const instructions = loadInstructions(resolution);
  if (session.flags.json) printJson(instructions);
  else print([...instructionLines(instructions, session.machine), ...fallbackLines(resolution, instructions)]);
  return 0;
};
