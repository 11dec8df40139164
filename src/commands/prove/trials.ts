import { stripVTControlCharacters } from 'node:util';
import { previewChanges } from '../../model/core/config/change.ts';
import { type Resolution, resolve } from '../../model/core/config/resolve.ts';
import { withoutTrust } from '../../model/core/config/trust.ts';
import { Failure } from '../../model/core/failure.ts';
import { UNIX_SOCKETS } from '../../model/core/keys/access.ts';
import { SHELL_ENVIRONMENT_POLICY } from '../../model/core/keys/environment.ts';
import { isWithin } from '../../model/core/machine.ts';
import { grantAt } from '../../model/core/sandbox/grants.ts';
import { denyRules, readsAll } from '../../model/core/sandbox/policy.ts';
import { maskInside } from '../../model/core/secrets/mask.ts';
import { cluesIn, needBeyondGrants, seemsToFailByItself } from '../../model/prove/clues.ts';
import { type GuessContext, guessBlocks, lacksProgram, needsPerson } from '../../model/prove/guesses.ts';
import { type Block, findBlocks, includesBlock, subjectsOf, type Trial, without } from '../../model/prove/search.ts';
import { isLoopback } from '../../model/subjects/access/index.ts';
import { rulesInEffect } from '../../model/subjects/rules/index.ts';
import { dim, printable } from '../../report/line.ts';
import { type BlockDiagnosis, COSTS, describeEnd, describeTrial } from '../../report/prove.ts';
import { riskLines } from '../../report/risks.ts';
import { shellCommand, shellSequence } from '../../report/shell.ts';
import type { Codex } from '../../system/codex/run.ts';
import { startPart } from '../../system/codex/starts.ts';
import { host } from '../../system/host.ts';
import { runSandboxed } from '../../system/prove/command.ts';
import { withFolders } from '../../system/prove/folders.ts';
import { inspectMachine } from '../../system/prove/inspect.ts';
import { canAsk, stderr, stdout } from '../../system/terminal.ts';
import { memoize } from '../../toml/memoize.ts';
import { leavesOf, namesAt } from '../../toml/values.ts';
import { askYesNo, printAside, type Session } from '../shared/session.ts';
import { type SandboxFix, sandboxFixFor } from './fix.ts';

const GIT_ADVICE =
  'No setting is offered for .git here, since git runs what is written there. Approve the command when Codex asks, or allow a git command with `codex-setup rules allow`.';

/** Whether the user can be asked for consent: there is a terminal, and `--yes` was not given. */
export const canAskConsent = ({ flags }: Session): boolean => canAsk() && !flags.yes;

export const personAdvice = ({ flags }: Session): string =>
  `That change needs your own answer. Make it yourself, or ${flags.yes ? 'leave out --yes' : 'use a terminal'} to be asked.`;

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

/** Whether a permission is too dangerous for `fit` to offer: `.git`, the whole network, or a loopback host. */
const isTooWide = ({ kind, subject = '' }: Block): boolean =>
  kind === 'git' || kind === 'network' || isLoopback(subject);

/** A command idle for this long is stopped, as it may be hung or in watch mode. `--timeout` overrides this limit. */
const HANG_SECONDS = 60;
const SECONDS_TO_HANG_AGAIN = 20;
const MIN_SECONDS = 90;

/** Whether the config hides any file or environment variable from commands. */
function hidesAnything({ access, merged }: Resolution): boolean {
  const filters = namesAt(merged, [SHELL_ENVIRONMENT_POLICY]).filter((key) => key !== 'set');
  return !readsAll(access) || denyRules(access).length > 0 || filters.length > 0;
}

/** Runs the user's command in the sandbox repeatedly, with different extra permissions. Nothing is saved. */
export class Trials {
  readonly history: Trial[] = [];
  /** Sentences for the final report, such as why a likely cause was not tried. */
  readonly advice = new Set<string>();
  /** The sandbox restrictions that were never lifted, because that needs consent and the user could not be asked. */
  private readonly withheld: Block[] = [];
  /** Seconds spent on runs that had to be stopped. Later runs get that much less time, but at least `MIN_SECONDS`. */
  private wastedSeconds = 0;
  private readonly context: GuessContext;

  /** `isCommit` is true if the command only commits, so that `--allow commit` would allow it in a real session. */
  constructor(
    readonly job: CommandJob,
    readonly isCommit = false,
  ) {
    this.context = inspectMachine(job.launch, job.codex);
  }

  guessesFor = memoize((trial: Trial) => guessBlocks(this.context, cluesIn(trial.output, [this.job.line]), trial));

  /** Finds out why the run `first` failed. `given` lists the restrictions already lifted for other commands. */
  async diagnose(first: Trial, given: Block[] = []): Promise<BlockDiagnosis> {
    const { advice, withheld, isCommit, job } = this;
    const findings = await findBlocks(this, first, given);
    const { confirmed, suspected, passes, isUnmoved, last } = findings;
    const grantable = suspected.filter((block) => !block.offLimits && !(job.isFit && isTooWide(block)));
    const forPerson = grantable.filter((block) => block.kind !== 'git' && includesBlock(withheld, block));
    if (forPerson.length > 0) advice.add(personAdvice(job.session));
    const wanted = [...confirmed, ...grantable.filter((block, index) => index === 0 || forPerson.includes(block))];
    if (includesBlock(wanted, { kind: 'tmp' })) advice.add(COSTS.tmp);
    const lacksRule = includesBlock(wanted, { kind: 'git' }) && !isCommit;
    if (lacksRule) advice.add(GIT_ADVICE);
    const offered = wanted.filter(({ kind }) => kind !== 'git' || isCommit);
    const absent = subjectsOf(offered, 'folder', 'missing').filter((folder) => host.kindOf(folder) === 'missing');
    const mkdir = absent.length > 0 ? [['mkdir', '-p', ...absent]] : [];
    const commandOf = async ({ commands }: SandboxFix) =>
      shellSequence([...mkdir, ...commands].map((words) => shellCommand(words))) || undefined;
    const change = await this.withFix(offered, commandOf).catch((error) => this.noteFailure(error));

    const need = passes ? undefined : needBeyondGrants(last.output);
    const programs = !passes && lacksProgram(last) ? cluesIn(last.output, []).programs : [];
    const missing = programs.findLast((name) => !host.findProgram(name));
    const hides = hidesAnything(job.launch);
    const isOwn = isUnmoved && !hides && !need && last.exitCode !== null && seemsToFailByItself(last.output);
    const isCleared = passes || missing !== undefined || (isOwn && suspected.length === 0);
    const cause = confirmed.length > 0 ? 'sandbox' : isCleared ? 'command' : 'unknown';
    const isMystery = cause === 'unknown' && suspected.length === 0;
    const notes = [
      need && `It seems to need ${need}. Codex cannot grant that, so approve the command when it asks.`,
      isMystery && !need && first.exitCode === null && '--timeout gives it longer.',
      isMystery && !need && 'To find out, run it yourself. If it passes there, approve it when Codex asks.',
      ...advice,
      isMystery && hides && 'Your config keeps files or variables from commands, and no trial gives them back.',
    ].flatMap((note) => note || []);
    const isFixable = passes && change !== undefined && !lacksRule;
    return { ...findings, first, cause, missing, change, isFixable, runs: this.history.length, notes };
  }

  /**
   * Calls `use` with the config change that lifts the sandbox restrictions in `blocks`. Any missing folders that the
   * change names are created for the call, then removed.
   */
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
    const useFix = (): Promise<Result> => use(sandboxFixFor(launch, blocks, prefersProject));
    return withFolders(subjectsOf(blocks, 'folder', 'missing'), (folder) => this.isInCache(folder), useFix);
  }

  /** Records the error's message as advice for the report, unless `isQuiet` is set. Rethrows an unexpected error. */
  private noteFailure(error: unknown, isQuiet = false): undefined {
    if (!(error instanceof Failure)) throw error;
    if (!isQuiet) this.advice.add([error.message, error.remedy ?? []].flat().join(' '));
  }

  private isInCache(folder: string): boolean {
    const { cacheFolders, platform } = this.context.limits;
    return cacheFolders.some((root) => root !== folder && isWithin(platform, root, folder));
  }

  /** Calls `use` with a config that lifts the restrictions in `lifted`. Lifting `git` makes git's folders writable. */
  private withGrants<Result>(lifted: readonly Block[], use: (trial: Resolution) => Promise<Result>): Promise<Result> {
    const { setup, profile } = this.job.launch;
    const grants = lifted.flatMap((block): Block[] =>
      block.kind === 'git' ? this.context.gitFolders.map((subject) => ({ kind: 'folder', subject })) : [block],
    );
    return this.withFix(grants, (fix) => use(resolve(previewChanges(setup, fix.changesTo(setup)), profile)));
  }

  /** Whether a permission is safe to try without asking, such as writing a new cache or using a private localhost. */
  private staysClose(block: Block, trial: Resolution): boolean {
    const { kind, subject = '' } = block;
    const { access, sites } = this.context;
    const { platform } = sites.machine;
    if (kind === 'folder') {
      // Ask first if the folder is hidden, or is a read-only part of the workspace: the user chose that restriction.
      const isClosed = isWithin(platform, sites.project, subject) || grantAt(access, subject, sites) === 'deny';
      return !needsPerson(this.context, block) && (this.isInCache(subject) || !isClosed);
    }
    if (kind === 'localhost' || kind === 'sockets') {
      // Allowing localhost or Unix sockets switches the sandbox's network on. That would also open any hosts or sockets
      // that the config lists, so the user must then be asked.
      const listsSockets = leavesOf(withoutTrust(this.job.launch.merged)).some(({ path }) =>
        path.some((key) => String(key).endsWith(UNIX_SOCKETS)),
      );
      const hasHosts = trial.access.domains?.allowed.length !== 0 || rulesInEffect(trial).hosts.length > 0;
      return platform !== 'darwin' && (access.network || (!hasHosts && !listsSockets));
    }
    return kind === 'git' ? this.isCommit : ['project', 'caches', 'missing', 'shell', 'color'].includes(kind);
  }

  /** Asks whether to rerun the command without the restriction `block`. With `isForPerson`, `--yes` is not enough. */
  private async isAgreed(block: Block, isForPerson: boolean): Promise<boolean> {
    const { session, line } = this.job;
    if (!canAskConsent(session) && (isForPerson || !session.flags.yes)) {
      if (isForPerson) this.withheld.push(block);
      else this.advice.add('Trying it needs your consent. Run this in a terminal, or with --yes.');
      return false;
    }
    const plan = `To check a guess, \`${maskInside(line)}\` would run again ${describeTrial([block], session.machine)}.`;
    printAside(riskLines([plan, COSTS[block.kind] ?? []].flat()));
    return session.flags.yes || askYesNo('Try it?');
  }

  async mayLift(block: Block, all: readonly Block[]): Promise<boolean> {
    const { isFit = false, session, codex } = this.job;
    if (isFit && isTooWide(block)) return false;
    // `.git` holds hooks, which run outside the sandbox. So ask before making it writable, except for a plain commit.
    const isForPerson = block.kind === 'git' ? !this.isCommit : needsPerson(this.context, block);
    if (isForPerson && !canAskConsent(session)) return this.isAgreed(block, true);
    const trial = await this.withGrants(all, async (granted) => {
      const [start] = await startPart(codex, 'sandbox', [granted]);
      if (start?.fault) throw new Failure(`Codex's sandbox does not start with that change: ${start.fault}`);
      if (granted.access.cappedBy) throw new Failure("An administrator's policy rules that change out.");
      return granted;
    }).catch((error) => this.noteFailure(error, block.isBlind));
    return trial !== undefined && (this.staysClose(block, trial) || (!block.isBlind && this.isAgreed(block, isFit)));
  }

  /** Runs the command once, without the sandbox restrictions in `lifted`. Its output is printed only with `isShown`. */
  async run(lifted: readonly Block[], isShown = false): Promise<Trial> {
    const { session, codex, line, seconds, isFit } = this.job;
    const { flags, machine } = session;
    const grants = describeTrial(lifted, machine);
    const isAnnounced = !isShown && !isFit;
    if (isAnnounced) printAside([dim(`Running it again, ${grants}…`)]);
    // Escape codes are stripped, so that the command cannot disguise a consent question that follows.
    const show = (text: string): void => {
      if (isShown)
        (flags.json ? stderr : stdout).write(stripVTControlCharacters(text).replace(/[^\n\r\t]+/g, printable));
    };
    const restSeconds = this.wastedSeconds > 0 ? SECONDS_TO_HANG_AGAIN : HANG_SECONDS;
    const limits = { seconds: Math.max(seconds - this.wastedSeconds, MIN_SECONDS), restSeconds };
    const watcher = { ...(flags.timeout ? { seconds, restSeconds: seconds } : limits), onOutput: show };
    const start = Date.now();
    const trial = await this.withGrants(lifted, async (launch) => ({
      ...(await runSandboxed(codex, launch, line, watcher)),
      lifted,
      access: launch.access,
    })).finally(isShown ? undefined : showSeconds(isFit ? `${line}, ${grants}` : 'still running'));
    if (trial.exitCode === null) this.wastedSeconds += Math.ceil((Date.now() - start) / 1000);
    if (/.$/.test(trial.output.slice(-1))) show('\n');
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

const SECONDS_BETWEEN_LOG_LINES = 30;

/** Shows the elapsed seconds of a run whose output is not shown, until the returned function is called. */
function showSeconds(label: string): () => void {
  let [seconds, counter] = [0, ''];
  const clock = setInterval(() => {
    counter = `  … ${printable(label).slice(0, (stderr.columns ?? Infinity) - 14)}, ${++seconds} s`;
    if (stderr.isTerminal) stderr.write(`\r${counter}`);
    else if (seconds % SECONDS_BETWEEN_LOG_LINES === 0) stderr.write(`${counter}\n`);
  }, 1000);
  return () => {
    clearInterval(clock);
    if (counter && stderr.isTerminal) stderr.write(`\r${' '.repeat(counter.length)}\r`);
  };
}
