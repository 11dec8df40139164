import { stripVTControlCharacters } from 'node:util';
import { previewChanges } from '../../model/core/config/change.ts';
import { type Resolution, resolve } from '../../model/core/config/resolve.ts';
import { Failure } from '../../model/core/failure.ts';
import { UNIX_SOCKETS } from '../../model/core/keys/access.ts';
import { SHELL_ENVIRONMENT_POLICY } from '../../model/core/keys/environment.ts';
import { isWithin } from '../../model/core/machine.ts';
import { grantAt } from '../../model/core/sandbox/grants.ts';
import { denyRules, readsAll } from '../../model/core/sandbox/policy.ts';
import { maskInside } from '../../model/core/secrets/mask.ts';
import { cluesIn, isOwnFailure, needBeyondGrants } from '../../model/prove/clues.ts';
import { type GuessContext, guessBlocks, lacksProgram, needsPerson } from '../../model/prove/guesses.ts';
import {
  type Block,
  findBlocks,
  includesBlock,
  subjectsOf,
  type Trial,
  type TrialRunner,
  without,
} from '../../model/prove/search.ts';
import { isLoopback } from '../../model/subjects/access/index.ts';
import { rulesInEffect } from '../../model/subjects/rules/index.ts';
import { dim, printable } from '../../report/line.ts';
import { type BlockDiagnosis, describeEnd, describeTrial, TMP_COST } from '../../report/prove.ts';
import { riskLines } from '../../report/review.ts';
import type { Codex } from '../../system/codex/run.ts';
import { startPart } from '../../system/codex/starts.ts';
import { host } from '../../system/host.ts';
import { runSandboxed } from '../../system/prove/command.ts';
import { makeTemporaryFolders } from '../../system/prove/folders.ts';
import { cacheRoots, inspectMachine } from '../../system/prove/inspect.ts';
import { canAsk, type Output, stderr, stdout } from '../../system/terminal.ts';
import { leavesOf, namesAt } from '../../toml/values.ts';
import { askYesNo, printAside, type Session } from '../shared/session.ts';
import { type SandboxFix, sandboxFixFor } from './fix.ts';

const GIT_ADVICE =
  'No setting is offered for .git here, since git runs what is written there. Approve the command when Codex asks, or allow a git command with `codex-setup rules allow`.';

export const personAdvice = ({ flags }: Session): string =>
  `That change needs your own answer. Make it yourself, or ${flags.yes ? 'leave out --yes' : 'use a terminal'} to be asked.`;

const HIDING_ADVICE = 'Your config keeps files or variables from commands, and no trial gives them back.';

/** A command to try, and the settings under which it runs. */
export interface CommandJob {
  session: Session<{ fix?: boolean; timeout?: string }>;
  launch: Resolution;
  codex: Codex;
  line: string;
  seconds: number;
  /** True for `codex-setup fit`, which saves to the project's config and never lets `--yes` approve a risky run. */
  isFit?: boolean;
}

/** Whether a permission is too dangerous for `fit` to offer: `.git`, the whole network, or the user's own servers. */
const isTooWide = ({ kind, subject = '' }: Block): boolean =>
  kind === 'git' || kind === 'network' || isLoopback(subject);

/** A command that is idle for this long is stopped, as it may be hung or in watch mode. `--timeout` overrides it. */
const HANG_SECONDS = 60;
const SECONDS_TO_HANG_AGAIN = 20;

/** Whether the config keeps any file or variable from commands. */
function hidesAnything({ access, merged }: Resolution): boolean {
  const filters = namesAt(merged, [SHELL_ENVIRONMENT_POLICY]).filter((key) => key !== 'set');
  return !readsAll(access) || denyRules(access).length > 0 || filters.length > 0;
}

function whyNot(error: unknown): string {
  if (!(error instanceof Failure)) throw error;
  return [error.message, error.remedy ?? []].flat().join(' ');
}

/** Runs the user's command in the sandbox repeatedly, with different extra permissions. Nothing is saved. */
export class Trials implements TrialRunner {
  runs = 0;
  /** Sentences for the final report, such as why a likely cause was not tried. */
  readonly advice = new Set<string>();
  /** The sandbox restrictions that were never lifted, because that needs consent and the user could not be asked. */
  private readonly withheld: Block[] = [];
  private readonly context: GuessContext;
  private readonly guesses = new WeakMap<Trial, Block[][]>();
  private readonly history: Trial[] = [];

  /** `isCommit` says whether the rule of `--allow commit` would allow the command in a real session. */
  constructor(
    readonly job: CommandJob,
    readonly isCommit = false,
  ) {
    this.context = inspectMachine(job.launch, job.codex);
  }

  guessesFor(trial: Trial): Block[][] {
    const guesses = this.guesses.get(trial) ?? guessBlocks(this.context, cluesIn(trial.output, [this.job.line]), trial);
    this.guesses.set(trial, guesses);
    return guesses;
  }

  /** Finds out why the run `first` failed. `given` lists the restrictions already lifted for other commands. */
  async diagnose(first: Trial, given: Block[] = []): Promise<BlockDiagnosis> {
    const { advice, withheld, isCommit, job } = this;
    const findings = await findBlocks(this, first, given);
    const { confirmed, suspected, passes, isUnmoved, last } = findings;
    const grantable = suspected.filter((block) => !block.offLimits && !(job.isFit && isTooWide(block)));
    const forPerson = grantable.filter((block) => block.kind !== 'git' && includesBlock(withheld, block));
    if (forPerson.length > 0) advice.add(personAdvice(job.session));
    const wanted = [...confirmed, ...grantable.filter((block, index) => index === 0 || forPerson.includes(block))];
    if (includesBlock(wanted, { kind: 'tmp' })) advice.add(TMP_COST);
    const lacksRule = includesBlock(wanted, { kind: 'git' }) && !isCommit;
    if (lacksRule) advice.add(GIT_ADVICE);
    const change = await this.commandFor(wanted.filter(({ kind }) => kind !== 'git' || isCommit));

    const need = passes ? undefined : needBeyondGrants(last.output);
    const programs = !passes && lacksProgram(last) ? cluesIn(last.output, []).programs : [];
    const missing = programs.findLast((name) => !host.findProgram(name));
    const hides = hidesAnything(job.launch);
    const isOwn = isUnmoved && !hides && !need && last.exitCode !== null && isOwnFailure(last.output);
    const isCleared = passes || missing !== undefined || (isOwn && suspected.length === 0);
    const cause = confirmed.length > 0 ? 'sandbox' : isCleared ? 'command' : 'unknown';
    if (hides && cause === 'unknown' && suspected.length === 0) advice.add(HIDING_ADVICE);
    const isFixable = passes && change !== undefined && !lacksRule;
    return { ...findings, first, cause, need, missing, change, isFixable, runs: this.runs, advice: [...advice] };
  }

  /** Calls `use` with the config change that lifts `blocks`. Folders that it needs exist only during the call. */
  async withFix<Result>(
    blocks: readonly Block[],
    use: (fix: SandboxFix) => Promise<Result>,
    prefersProject = this.job.isFit === true,
  ): Promise<Result> {
    const { launch } = this.job;
    // Refuse a folder that has become a symlink: the command could have planted it to gain access to its target.
    const swapped = subjectsOf(blocks, 'folder', 'missing', 'hidden').find(
      (path) => this.context.realTarget(path) !== path,
    );
    if (swapped)
      throw new Failure('It became a link while the command ran.', 'Nothing was granted.', { file: swapped });
    const folders = subjectsOf(blocks, 'folder', 'missing');
    const absent = folders.filter((folder) => host.kindOf(folder) === 'missing');
    const takeBack = makeTemporaryFolders(folders, (folder) => this.isInCache(folder));
    try {
      return await use(sandboxFixFor(launch, blocks, absent, prefersProject));
    } finally {
      takeBack();
    }
  }

  /** The shell command that the user can run to lift these sandbox restrictions. Undefined if there is none. */
  private async commandFor(blocks: readonly Block[]): Promise<string | undefined> {
    try {
      return await this.withFix(blocks, async ({ command }) => command || undefined);
    } catch (error) {
      this.advice.add(whyNot(error));
      return undefined;
    }
  }

  private isInCache(folder: string): boolean {
    const { machine } = this.job.session;
    return cacheRoots(machine).some((root) => root !== folder && isWithin(machine.platform, root, folder));
  }

  /** Calls `use` with a config that lifts these restrictions. For a commit, it makes git's folders writable. */
  private withGrants<Result>(lifted: readonly Block[], use: (trial: Resolution) => Promise<Result>): Promise<Result> {
    const { setup, profile } = this.job.launch;
    const grants = lifted.flatMap((block): Block[] =>
      block.kind === 'git' ? this.context.gitFolders.map((subject) => ({ kind: 'folder', subject })) : [block],
    );
    return this.withFix(grants, (fix) => use(resolve(previewChanges(setup, fix.changesTo(setup)), profile)));
  }

  /** Whether a restriction may be lifted without asking, as for the project, a new cache or a private localhost. */
  private staysClose(block: Block, trial: Resolution): boolean {
    const { kind, subject = '' } = block;
    const { access, sites } = this.context;
    const { platform } = sites.machine;
    if (kind === 'folder') {
      // Ask before opening a hidden folder or a read-only folder in the workspace: the user closed those on purpose.
      const isClosed = isWithin(platform, sites.project, subject) || grantAt(access, subject, sites) === 'deny';
      return !needsPerson(this.context, block) && (this.isInCache(subject) || !isClosed);
    }
    if (kind === 'localhost' || kind === 'sockets') {
      // Switching the network on also switches on the hosts and sockets that the config lists.
      const listsSockets = leavesOf(this.job.launch.merged).some(({ path }) =>
        path.some((key) => String(key).endsWith(UNIX_SOCKETS)),
      );
      const hasHosts = trial.access.domains?.allowed.length !== 0 || rulesInEffect(trial).hosts.length > 0;
      return platform !== 'darwin' && (access.network || (!hasHosts && !listsSockets));
    }
    return kind === 'git' ? this.isCommit : ['project', 'caches', 'missing', 'shell', 'color'].includes(kind);
  }

  private async isAgreed(block: Block): Promise<boolean> {
    const { flags, machine } = this.job.session;
    if (this.job.isFit && (flags.yes || !canAsk())) {
      this.withheld.push(block);
      return false;
    }
    if (!flags.yes && !canAsk()) {
      this.advice.add('Trying it needs your consent. Run this in a terminal, or with --yes.');
      return false;
    }
    printAside(
      riskLines([
        `To check a guess, \`${maskInside(this.job.line)}\` would run again ${describeTrial([block], machine)}.`,
        ...(block.kind === 'tmp' ? [TMP_COST] : []),
      ]),
    );
    return flags.yes || askYesNo('Try it?');
  }

  async mayLift(block: Block, all: readonly Block[]): Promise<boolean> {
    if (this.job.isFit && isTooWide(block)) return false;
    // `.git` holds hooks, which run outside the sandbox. So ask before making it writable, except for a plain commit.
    const isForPerson = block.kind === 'git' ? !this.isCommit : needsPerson(this.context, block);
    if (isForPerson && (!canAsk() || this.job.session.flags.yes)) {
      this.withheld.push(block);
      return false;
    }
    let trial: Resolution;
    try {
      trial = await this.withGrants(all, async (granted) => {
        const [start] = await startPart(this.job.codex, 'sandbox', [granted]);
        if (start?.fault) throw new Failure(`Codex's sandbox does not start with that change: ${start.fault}`);
        if (granted.access.cappedBy) throw new Failure("An administrator's policy rules that change out.");
        return granted;
      });
    } catch (error) {
      const why = whyNot(error);
      if (!block.isBlind) this.advice.add(why);
      return false;
    }
    return this.staysClose(block, trial) || (!block.isBlind && this.isAgreed(block));
  }

  /** Runs the command once, without the sandbox restrictions in `lifted`. Its output is printed only with `isShown`. */
  async run(lifted: readonly Block[], isShown = false): Promise<Trial> {
    const { session, codex, line, seconds, isFit } = this.job;
    const { flags, machine } = session;
    const grants = describeTrial(lifted, machine);
    const isAnnounced = !isShown && !isFit;
    this.runs++;
    if (isAnnounced) printAside([dim(`Running it again, ${grants}…`)]);
    const label = isFit ? `… ${line}, ${grants}` : 'still running';
    const progress = startProgress(label, isShown ? (flags.json ? stderr : stdout) : undefined);
    const patience = this.history.some(({ exitCode }) => exitCode === null) ? SECONDS_TO_HANG_AGAIN : HANG_SECONDS;
    const watcher = { seconds, restSeconds: flags.timeout ? seconds : patience, onOutput: progress.show };
    const trial = await this.withGrants(lifted, async (launch) => ({
      ...(await runSandboxed(codex, launch, line, watcher)),
      lifted,
      access: launch.access,
    })).finally(progress.end);
    if (isAnnounced) printAside([dim(`  It ${describeEnd(trial)}.`)]);
    this.history.push(trial);
    return trial;
  }

  /** Runs the command with exactly these extra permissions, or reuses the result of an earlier run that had them. */
  async resultWith(grants: readonly Block[]): Promise<Trial> {
    const isSame = ({ lifted }: Trial): boolean =>
      lifted.length === grants.length && without(lifted, grants).length === 0;
    return this.history.findLast(isSame) ?? this.run(grants);
  }
}

const QUIET_SECONDS_IN_A_LOG = 30;

/**
 * Relays a command's output to `output`, and shows the elapsed seconds while the command is silent. Escape codes are
 * stripped, so that the command cannot disguise a consent question that follows.
 */
function startProgress(label: string, output: Output | undefined): { show(chunk: string): void; end(): void } {
  let [seconds, quiet, counter, isMidLine] = [0, 0, '', false];
  const clear = (): void => {
    if (counter) stderr.write(`\r${' '.repeat(counter.length)}\r`);
    counter = '';
  };
  const clock = setInterval(() => {
    const text = `  ${printable(label).slice(0, (stderr.columns ?? Infinity) - 12)}, ${++seconds} s`;
    if (++quiet < (output ? 2 : 1) || isMidLine) return;
    if (stderr.isTerminal) {
      counter = text;
      stderr.write(`\r${text}`);
    } else if (quiet % QUIET_SECONDS_IN_A_LOG === 0) stderr.write(`${text}\n`);
  }, 1000);
  return {
    show(chunk) {
      if (!output) return;
      clear();
      output.write(stripVTControlCharacters(chunk).replace(/[^\n\r\t]+/g, printable));
      [quiet, isMidLine] = [0, !chunk.endsWith('\n')];
    },
    end() {
      clearInterval(clock);
      clear();
      if (isMidLine) output?.write('\n');
    },
  };
}
