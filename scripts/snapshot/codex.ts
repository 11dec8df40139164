import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { inlineToml, type Table } from './values.ts';

const LOAD = ['features', 'list'];
const LOAD_STRICTLY = ['app-server', '--strict-config', '--print-startup-config'];
const TYPE_ERROR = /invalid (type:|value:|length)|unknown (variant|field)|did not match any variant|wanted /;

/** Tells serde's refusal of a value from the checks that Codex makes on a config that it could read. */
export function isTypeError(complaint: string): boolean {
  return TYPE_ERROR.test(complaint);
}

/** A native Codex binary in a scratch home. Every call here stays offline and runs nothing that a config names. */
export class ScratchCodex {
  private readonly home = mkdtempSync(join(tmpdir(), 'codex-snapshot-'));
  private readonly complaints = new Map<string, string>();

  constructor(private readonly binary: string) {}

  output(args: string[]): string {
    return this.run(args, '', true).stdout;
  }

  /** Why Codex refuses this config, or '' when it loads. */
  complaint(config: Table, args: string[] = LOAD): string {
    const text = Object.entries(config)
      .map(([key, value]) => `${JSON.stringify(key)} = ${inlineToml(value)}\n`)
      .join('');
    const question = `${args.join(' ')}\n${text}`;
    const complaint = this.complaints.get(question) ?? this.load(text, args);
    this.complaints.set(question, complaint);
    return complaint;
  }

  ignoresAKey(config: Table): boolean {
    return this.complaint(config, LOAD_STRICTLY).includes('unknown configuration field');
  }

  /**
   * Codex resolves no path in a file that has a bad value. When a flag then hides that value, the load goes on,
   * and fails at the first relative path that it should have resolved.
   */
  complaintWithPathsUnresolved(config: Table): string {
    return this.complaint({ ...config, hide_agent_reasoning: 1 }, [...LOAD, '-c', 'hide_agent_reasoning=true']);
  }

  remove(): void {
    rmSync(this.home, { recursive: true });
  }

  private load(text: string, args: string[]): string {
    const { exitCode, stdout, stderr } = this.run(args, text, false);
    return exitCode === 0 ? '' : `${stdout}${stderr}`.replace(/^WARNING.*\n/gm, '');
  }

  private run(args: string[], text: string, reject: boolean): { exitCode?: number; stdout: string; stderr: string } {
    writeFileSync(join(this.home, 'config.toml'), text);
    const env = { HOME: this.home, CODEX_HOME: this.home };
    return execaSync(this.binary, args, { cwd: this.home, env, extendEnv: false, reject });
  }
}
