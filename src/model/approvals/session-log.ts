import { resolvePath } from '../core/machine.ts';
import { grantAt, type Sites } from '../core/sandbox/grants.ts';
import { type Grant, READ_ONLY_POLICY } from '../core/sandbox/policy.ts';
import { shellLine } from '../subjects/rules/index.ts';

/** What Codex asked about: a shell line, an edit of some files, or a tool of an MCP server. */
export type Asked =
  | { kind: 'command'; line: string }
  | { kind: 'edit'; paths: string[] }
  | { kind: 'tool'; server: string; tool: string };

/** One approval prompt, as found in a session log of Codex. */
export type PastQuestion = Asked & {
  /** Identifies the prompt, so that it counts once even if a forked session's log repeats it. */
  id: string;
  time: number;
  cwd: string;
  waitMs: number;
  isDeclined: boolean;
  /** True if Codex's automatic reviewer answered the prompt instead of the user. */
  isAutomatic: boolean;
  /** True if the session log is too old to have timings, so the prompt is only a guess. */
  isEstimate: boolean;
  /** True for a sandboxed command in a log with no timings. Codex asks about such a command only if a rule says so. */
  needsRule?: boolean;
};

/**
 * Codex does not log approval prompts, so we infer them from timings. A tool call that lasts this much longer than its
 * command ran must have waited for approval. Without a prompt, the difference is under 10 ms.
 */
export const MIN_WAIT_MS = 250;

/** The fields that we read from the JSON records of a session log. Each kind of record has only a few of them. */
interface Logged {
  type: string;
  id: string;
  call_id: string;
  turn_id: string;
  cwd: string;
  source?: unknown;
  approval_policy?: unknown;
  approvals_reviewer?: string;
  permission_profile?: {
    file_system?: { entries?: { access: Grant; path: { path?: string; value?: { kind: string } } }[] };
  };
  item: Logged;
  started_at_ms: number;
  completed_at_ms: number;
  duration?: { secs: number; nanos: number };
  status?: string;
  command?: string[];
  changes?: object;
  server?: string;
  tool?: string;
  error?: { message?: string };
  arguments?: string;
  input?: string;
  invocation?: { server: string; tool: string };
  result?: { Err?: string };
}

const PEEK = 400;
const KEPT_OF_LONG_LINE = 100_000;

const TIMED_RECORD = /"type": ?"(session_meta|turn_context|UserMessage|CommandExecution|FileChange|McpToolCall)"/;
const UNTIMED_RECORD = /"type": ?"(function_call|custom_tool_call|patch_apply_end|mcp_tool_call_end)"/;
const UNTIMED_RESULT = /"type": ?"(function|custom_tool)_call_output"/;
const TIMINGS = /"secs":(\d+),"nanos":(\d+)\}\},"started_at_ms":(\d+),"completed_at_ms":(\d+)\}\}\s*$/;
const DECLINED = /(rejected|aborted) by user|user (rejected|cancelled)/;

const milliseconds = ({ secs, nanos } = { secs: 0, nanos: 0 }): number => secs * 1000 + nanos / 1e6;

/** Whether the timings at the end of a log line rule out an approval prompt, so that the line need not be parsed. */
function isUnasked(tail: string): boolean {
  const [, secs = 0, nanos = 0, start = 0, end = Infinity] = TIMINGS.exec(tail)?.map(Number) ?? [];
  return end - start - milliseconds({ secs, nanos }) < MIN_WAIT_MS && !DECLINED.test(tail);
}

function parseRecord(line: Buffer): { timestamp: string; payload: Logged } {
  if (line.length < 4 * KEPT_OF_LONG_LINE) return JSON.parse(line.toString());
  try {
    // For speed, cut out the middle of a long line. It is nearly always inside one string, so the JSON stays valid.
    return JSON.parse(`${line.subarray(0, KEPT_OF_LONG_LINE)}${line.subarray(-KEPT_OF_LONG_LINE)}`);
  } catch {
    return JSON.parse(line.toString());
  }
}

/** A string argument of a tool call, whether the call is JSON or JavaScript. */
function argumentIn(call: string, name: string): string | undefined {
  const quoted = new RegExp(String.raw`\b(?:${name})"?\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")`).exec(call)?.[1];
  return quoted && JSON.parse(quoted);
}

/** Finds the approval prompts in one session log of Codex. Pass each line of the log to `read`. */
export class SessionLog {
  readonly questions: PastQuestion[] = [];
  /** True once a record has shown that the file really is a session log. */
  isSession = false;
  private isReviewers = false;
  private hasTimings = false;
  private turn: Partial<Logged> = {};
  /** The tool calls that still await their result, by call id. Used only for old logs, which have no timings. */
  private readonly calls = new Map<string, { start: number; text: string }>();

  constructor(private readonly sites: Sites) {}

  /** Reads one line of the log. Throws if the line is a record that we need and its JSON is damaged. */
  read(line: Buffer): void {
    if (this.isReviewers) return;
    const head = line.toString('latin1', 0, PEEK);
    const type = TIMED_RECORD.exec(head)?.[1];
    if (type === undefined) {
      if (this.hasTimings) return;
      if (UNTIMED_RESULT.test(head)) this.noteOutput(head);
      else if (UNTIMED_RECORD.test(head)) this.readUntimed(line);
    } else if (type === 'session_meta' || type === 'turn_context') {
      this.turn = parseRecord(line).payload;
      this.isReviewers = !this.isSession && JSON.stringify(this.turn.source ?? '').includes('guardian');
      this.isSession = true;
    } else {
      const tail = line.toString('latin1', line.length - PEEK);
      this.hasTimings ||= tail.includes('"started_at_ms"');
      if (type === 'UserMessage' || isUnasked(tail)) return;
      const { item, started_at_ms: start, completed_at_ms: end } = parseRecord(line).payload;
      if (this.hasTimings) this.noteItem(item, start, end);
    }
  }

  /** Reads a record from an older Codex, which logs no timings. The wait is estimated from the records' timestamps. */
  private readUntimed(line: Buffer): void {
    const { timestamp, payload } = parseRecord(line);
    const { type, call_id: id, invocation, result } = payload;
    const time = Date.parse(timestamp);
    const tool = invocation && { type: 'McpToolCall', ...invocation, error: { message: result?.Err } };
    if (type.endsWith('_call')) this.calls.set(id, { start: time, text: payload.arguments ?? payload.input ?? '' });
    else this.noteItem({ ...payload, id, type: 'FileChange', ...tool }, this.calls.get(id)?.start ?? time, time);
  }

  private noteOutput(head: string): void {
    const id = argumentIn(head, 'call_id') ?? '';
    const call = this.calls.get(id);
    this.calls.delete(id);
    if (!call || call.text.startsWith('***')) return;
    const ran = /Wall time:? ([\d.]+) seconds/.exec(head)?.[1];
    const isDeclined = DECLINED.test(head.split('Output:')[0] ?? '');
    const waitMs = Date.parse(argumentIn(head, 'timestamp') ?? '') - call.start - Number(ran ?? 0) * 1000;
    const needsRule = !isDeclined && !call.text.includes('require_escalated');
    // In old logs, the wait includes the time to start the sandbox, so a short wait does not prove a prompt.
    if ((!isDeclined && ran === undefined) || (needsRule && waitMs < 2 * MIN_WAIT_MS)) return;
    const line = argumentIn(call.text, 'cmd|command');
    const cwd = argumentIn(call.text, 'workdir');
    if (line) this.note({ kind: 'command', line }, { id, time: call.start, waitMs, isDeclined, needsRule, cwd });
  }

  private noteItem(item: Logged, time: number, end: number): void {
    const waitMs = end - time - milliseconds(item.duration);
    const isDeclined = item.status === 'declined' || DECLINED.test(item.error?.message ?? '');
    const asked = (isDeclined || waitMs >= MIN_WAIT_MS) && this.askedIn(item, isDeclined);
    const cwd = item.cwd && decodeURIComponent(item.cwd.replace(/^file:\/\/(\/(?=\w:))?/, ''));
    if (asked) this.note(asked, { id: `${item.id}`, time, waitMs, isDeclined, cwd });
  }

  private askedIn({ type, command = [], changes = {}, server, tool }: Logged, isDeclined: boolean): Asked | undefined {
    if (type === 'McpToolCall') return { kind: 'tool', server: `${server}`, tool: `${tool}` };
    if (type === 'CommandExecution') {
      const isShell = /^-(l?c|command)$/i.test(command.at(-2) ?? '');
      return { kind: 'command', line: shellLine(isShell ? [] : command) || `${command.at(-1)}` };
    }
    // A slow edit looks like a wait for approval, so count an edit only if the sandbox would have blocked it.
    const all = Object.keys(changes);
    const outside = all.filter((path) => !this.couldWrite(path));
    if (outside.length > 0) return { kind: 'edit', paths: outside };
    return isDeclined || this.turn.approval_policy === 'untrusted' ? { kind: 'edit', paths: all } : undefined;
  }

  private couldWrite(file: string): boolean {
    const { cwd = '', permission_profile: profile } = this.turn;
    const entries = profile ? profile.file_system?.entries : [{ access: 'write' as const, path: { path: cwd } }];
    const rules = entries?.map(({ access, path }) => ({
      path: path.path ?? `:${path.value?.kind}`,
      inRoots: false,
      grant: access,
    }));
    return !rules || grantAt({ ...READ_ONLY_POLICY, rules }, file, { ...this.sites, project: cwd }) === 'write';
  }

  private note(
    asked: Asked,
    facts: Pick<PastQuestion, 'id' | 'time' | 'waitMs' | 'isDeclined' | 'needsRule'> & { cwd?: string },
  ): void {
    const { turn_id, cwd = '', approval_policy, approvals_reviewer } = this.turn;
    if (approval_policy === 'never') return;
    this.questions.push({
      ...asked,
      ...facts,
      // Call ids alone are not unique, since some model providers restart them at 1 in each session.
      id: `${facts.id} ${this.hasTimings ? facts.time : turn_id}`,
      cwd: resolvePath(this.sites.machine, cwd, facts.cwd ?? '.'),
      waitMs: Math.max(0, facts.waitMs) || 0,
      isAutomatic: (approvals_reviewer ?? 'user') !== 'user',
      isEstimate: !this.hasTimings,
    });
  }
}
