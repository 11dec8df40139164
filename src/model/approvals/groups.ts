import { formatKey } from '../../toml/keys.ts';
import { memoize } from '../../toml/memoize.ts';
import { valueAt } from '../../toml/values.ts';
import { type Change, inFile, previewChanges, setOrRemove } from '../core/config/change.ts';
import { originsOf } from '../core/config/layers.ts';
import { type Resolution, resolve } from '../core/config/resolve.ts';
import type { Setup } from '../core/config/setup.ts';
import { DEFAULT_TOOLS_APPROVAL_MODE, MCP_SERVERS } from '../core/keys/mcp.ts';
import { isWithin, resolvePath } from '../core/machine.ts';
import { grantAt, type Sites } from '../core/sandbox/grants.ts';
import type { Behaviour } from '../core/versions.ts';
import { COMMIT_TICK, siteOf } from '../subjects/access/index.ts';
import {
  breadthOf,
  estimatedOutcome,
  isHarmless,
  MATCHED_BY_NAME,
  NOT_KNOWN_HARMLESS,
  patternOf,
  RULE_SETS,
  ruleSetsIn,
  setRules,
  shellLine,
  switchingSet,
  userRulesFolder,
} from '../subjects/rules/index.ts';
import { type Cause, causeOf, SOUNDS_RISKY } from './causes.ts';
import { MIN_WAIT_MS, type PastQuestion } from './session-log.ts';

/** A suggested fix that stops Codex from asking for approval of one kind of action. */
export interface Cure {
  /** The arguments of the `codex-setup` command that applies the fix. */
  args: string[];
  /** The folder to run that command in, if it matters. */
  folder?: string;
  /** The changes that `approvals --fix` saves. If this is absent, the user must run the command in `args`. */
  changes?(setup: Setup): Change[];
  /** A warning about what the fix would let Codex do. Undefined if the fix is known to be harmless. */
  cost?: string;
  /** How many past approval prompts the fix would have avoided. Unknown for a fix that widens the sandbox. */
  saves?: number;
}

type Explained = PastQuestion & { cause: Cause; today: ReturnType<typeof replay> };

/** Past approval prompts that have the same cause. */
export interface QuestionGroup extends Pick<Cause, 'kind' | 'words'> {
  questions: Explained[];
  projects: string[];
  /** A fix that would avoid these prompts, or the reason why none is offered. */
  advice: Cure | 'cured' | 'declined' | 'chosen' | 'worth-asking' | 'no-cure';
  /** How many of these approval prompts would still appear with the current config. */
  stillAsked: number;
}

/** The current config, used to work out whether a past approval prompt would still appear. */
export interface Today {
  setup: Setup;
  behaviour: Behaviour;
  sites: Sites;
  /** What Codex would do if started in a folder. */
  launchIn(folder: string): Resolution;
}

const toolModeKey = (server: string, tool: string): string[] => [MCP_SERVERS, server, 'tools', tool, 'approval_mode'];

/**
 * Whether a past approval prompt would appear with the current config. `cured` means no, `asked` means yes, and
 * `chosen` means yes because the user's own settings call for the prompt.
 */
function replay(question: PastQuestion, launch: Resolution, today: Today): 'cured' | 'chosen' | 'asked' {
  const { access, effective, approval } = launch;
  if (question.kind === 'tool') {
    const mode =
      valueAt(effective, toolModeKey(question.server, question.tool)) ??
      valueAt(effective, [MCP_SERVERS, question.server, DEFAULT_TOOLS_APPROVAL_MODE]);
    return mode === 'approve' ? 'cured' : mode === 'prompt' || mode === 'writes' ? 'chosen' : 'asked';
  }
  if (question.kind === 'command') {
    const { decision, sandboxed, cause } = estimatedOutcome(question.line, launch, today.behaviour);
    if (decision === 'prompt' || decision === 'forbidden') return cause === 'dangerous' ? 'asked' : 'chosen';
    return sandboxed ? 'asked' : 'cured';
  }
  if (approval.policy === 'untrusted') return 'chosen';
  const sites = { ...today.sites, project: question.cwd };
  return question.paths.every((path) => grantAt(access, path, sites) === 'write') ? 'cured' : 'asked';
}

/** The fixes that would allow a command, best first: `--allow commit`, a ready-made set of rules, or one rule. */
function ruleCures(words: string[], setup: Setup): Cure[] {
  if (/^git (add|commit)$/.test(words.join(' '))) {
    const changes = (current: Setup): Change[] => COMMIT_TICK.write(siteOf(current, current.user.path), ['commit']);
    return [{ args: ['init', '--allow', 'commit'], changes, cost: COMMIT_TICK.cost }];
  }
  const folder = userRulesFolder(setup);
  const sets: Cure[] = RULE_SETS.filter(({ decision }) => decision === 'allow').map((set) => ({
    // List the rule sets that are already on too, because `--rules` switches off any set that it does not name.
    args: ['init', '--rules', [...new Set([...ruleSetsIn(setup, folder), set.id])].join()],
    changes: (current) => switchingSet(current, folder, set, true),
  }));
  const rule: Cure = {
    args: ['rules', 'allow', '--', ...words],
    changes: (current) => setRules(current, [folder], [words], 'allow'),
    cost: isHarmless(patternOf(words)) ? undefined : `It ${NOT_KNOWN_HARMLESS}. ${MATCHED_BY_NAME}`,
  };
  return [...sets, rule];
}

function toolCure([server = '', tool = '']: string[], launch: Resolution): Cure[] {
  const path = toolModeKey(server, tool);
  const args = ['set', formatKey(path), 'approve'];
  const layer = originsOf(launch, [MCP_SERVERS, server]).at(-1)?.layer;
  if (layer === 'project') return [{ args: [...args, '--project'], folder: launch.setup.project.cwd }];
  const changes = ({ user }: Setup): Change[] => inFile(user.path, [setOrRemove(path, 'approve')]);
  const cost = 'Codex could then call this tool with any arguments, outside the sandbox.';
  return layer ? [{ args, changes, cost }] : [];
}

/** Suggests a way to widen the sandbox, such as a writable folder. The logs cannot show whether it would help. */
function sandboxCure({ kind, words, questions }: Omit<QuestionGroup, 'advice'>, launch: Resolution): Cure | undefined {
  const { machine, project, computer } = launch.setup;
  const exists = (folder: string): boolean => computer?.host.kindOf(folder) === 'folder';
  if (!exists(project.cwd) || project.root === machine.home) return undefined;
  if (launch.access.system === 'default' && !launch.trust?.level) return { args: ['trust', '.'], folder: project.root };
  if (kind === 'edit') {
    // Offer only ordinary folders under `~`. Dot folders, `bin` and `Library` hold settings, logins and programs.
    const folder = words[1] ?? '';
    const isOrdinary = /^~\/(?!Library)/.test(folder) && !/\/(\.|bin\b|dotfiles)/.test(folder);
    const path = resolvePath(machine, project.cwd, folder);
    const isOffered = isOrdinary && exists(path) && !isWithin(machine.platform, path, project.root);
    return isOffered ? { args: ['init', '--project', '--writable', folder], folder: project.root } : undefined;
  }
  const example = questions.find(({ cause }) => cause.example && exists(cause.example.folder))?.cause.example;
  if (example) return { args: ['prove', '--fix', '--', ...example.words], folder: example.folder };
  return breadthOf(patternOf(words)) === 'project-code' ? { args: ['fit'], folder: project.root } : undefined;
}

const identity = ({ kind, words }: Pick<Cause, 'kind' | 'words'>): string => [kind === 'tool', ...words].join(' ');

function adviceOn(group: Omit<QuestionGroup, 'advice'>, today: Today, declined: Cause[]): QuestionGroup['advice'] {
  const { kind, words, questions } = group;
  const { setup, launchIn } = today;
  if (group.stillAsked === 0) return 'cured';
  if (declined.some((cause) => identity(cause) === identity(group))) return 'declined';
  if (kind === 'risky' || kind === 'codex' || (kind === 'tool' && SOUNDS_RISKY.test(words[1] ?? '')))
    return 'worth-asking';
  const open = questions.filter((question) => question.today === 'asked');
  const [latest] = open;
  if (!latest) return 'chosen';
  const launch = launchIn(latest.cwd);
  if (kind === 'sandbox' || kind === 'edit') return sandboxCure(group, launch) ?? 'no-cure';

  const cures = kind === 'tool' ? toolCure(words, launch) : ruleCures(words, setup);
  for (const cure of cures) {
    if (!cure.changes) return cure;
    const changes = cure.changes(setup);
    const after = memoize((before: Resolution) => resolve(previewChanges(before.setup, changes)));
    const allows = (command: string[], from: Resolution): boolean =>
      estimatedOutcome(shellLine(command), from, today.behaviour).decision === 'allow';
    const saves = open.filter((question) => replay(question, after(launchIn(question.cwd)), today) === 'cured').length;
    const overrules = declined.some((cause) => allows(cause.words, after(launch)) && !allows(cause.words, launch));
    if (saves > 0 && !overrules) return { ...cure, saves };
  }
  return group.stillAsked < questions.length ? 'cured' : 'no-cure';
}

/** Whether the user really saw this prompt. Old session logs do not say, so we guess from the current rules. */
function wasAsked(question: PastQuestion, today: Today): boolean {
  if (question.isAutomatic) return false;
  if (!question.isEstimate || question.isDeclined || question.kind !== 'command') return true;
  const { decision } = estimatedOutcome(question.line, today.launchIn(question.cwd), today.behaviour);
  return question.needsRule ? decision === 'prompt' : decision !== 'allow' || question.waitMs >= MIN_WAIT_MS;
}

/**
 * Groups the approval prompts from `since` on by cause, largest group first. Older prompts that the user declined are
 * used only to avoid suggesting a fix that would allow them.
 */
export function groupQuestions(all: readonly PastQuestion[], since: number, today: Today): QuestionGroup[] {
  const explained = all
    .filter((question) => (question.time >= since || question.isDeclined) && wasAsked(question, today))
    .map((question) => ({
      ...question,
      cause: causeOf(question, today.setup, today.behaviour),
      today: replay(question, today.launchIn(question.cwd), today),
    }))
    .sort((a, b) => b.time - a.time);
  const refused = explained.filter(({ isDeclined }) => isDeclined);
  const declined = [...new Map(refused.map(({ cause }) => [identity(cause), cause])).values()];
  const projectOf = ({ cwd }: PastQuestion): string => {
    const { repository, root } = today.launchIn(cwd).setup.project;
    return repository ?? root;
  };
  const byCause = new Map<string, [Explained, ...Explained[]]>();
  for (const question of explained.filter(({ time }) => time >= since)) {
    const { kind, words } = question.cause;
    // Sandbox access is widened per project, so group those prompts by project. Rules and tool settings are global.
    const key = [kind, ...words, kind === 'sandbox' || kind === 'edit' ? projectOf(question) : ''].join(' ');
    if (!byCause.get(key)?.push(question)) byCause.set(key, [question]);
  }
  return [...byCause.values()]
    .sort((a, b) => b.length - a.length)
    .map((questions) => {
      const { kind, words } = questions[0].cause;
      const stillAsked = questions.filter((question) => question.today !== 'cured').length;
      const group = { kind, words, questions, stillAsked, projects: [...new Set(questions.map(projectOf))] };
      return { ...group, advice: adviceOn(group, today, declined) };
    });
}
