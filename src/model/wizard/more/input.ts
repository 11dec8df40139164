import { split } from 'shlex';
import type { TomlValue } from '../../../toml/values.ts';
import { UsageFailure } from '../../failure.ts';
import type { Platform } from '../../paths.ts';
import { maskInside, secretsIn } from '../../secrets.ts';

/** The text is wiped from the screen, and never repeated in the message. */
export class PastedSecret extends UsageFailure {
  constructor() {
    super(
      'That looks like a secret, which does not belong in a config file.',
      'Keep it in an environment variable, and give only the name of that.',
    );
  }
}

export function withoutSecret<Value extends TomlValue>(value: Value, path: string[] = []): Value {
  if (secretsIn(value, path).length > 0) throw new PastedSecret();
  return value;
}

/** A key such as Azure's is a valid name too, so a long run that mixes letters and digits counts as a secret. */
export function variableName(text: string): string {
  const looksRandom = text.split('_').some((run) => run.length >= 20 && /\d/.test(run) && /[a-z]/i.test(run));
  if (looksRandom || maskInside(text) !== text || /^(sk|pk)-/.test(text)) throw new PastedSecret();
  const name = text.replace(/^\$\{?(\w+)\}?$/, '$1');
  if (/^[A-Za-z_]\w*$/.test(name)) return name;
  throw new UsageFailure(
    'That is not the name of an environment variable.',
    'Use letters, digits and "_", as in MY_API_KEY.',
  );
}

export function webAddress(text: string): string {
  if (/^https?:\/\/[^\s/]\S*$/i.test(text) && URL.canParse(text)) return withoutSecret(text);
  throw new UsageFailure(
    'That is not a web address.',
    'Start it with https:// or http://, as in https://example.com/v1.',
  );
}

/** The name of a server or a provider. Codex refuses to start an MCP server with any other. */
export function entryName(text: string, taken: readonly string[]): string {
  if (!/^[\w-]{1,64}$/.test(text))
    throw new UsageFailure('That cannot be the name.', 'Use ASCII letters, digits, "_" and "-".');
  if (taken.includes(text)) throw new UsageFailure(`"${text}" is taken.`, 'Choose another name.');
  return withoutSecret(text);
}

export function positiveInteger(text: string): bigint {
  if (/^[1-9]\d{0,11}$/.test(text)) return BigInt(text);
  throw new UsageFailure('That is not a whole number above 0.', 'Type digits only.');
}

/** A program and its arguments. Codex runs them with no shell, so only the quoting is read. */
export function commandWords(text: string, platform: Platform): string[] {
  let words: string[];
  try {
    words = split(platform === 'win32' ? text.replaceAll('\\', '\\\\') : text);
  } catch {
    throw new UsageFailure('A quote is not closed.', 'Close it.');
  }
  if (!words[0]) throw new UsageFailure('The command is empty.', 'Type a program and its arguments.');
  return withoutSecret(words);
}

/** Undefined for an answer that was left empty. */
export function optional<Value>(text: string, read: (text: string) => Value): Value | undefined {
  return text === '' ? undefined : read(text);
}
