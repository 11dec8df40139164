/** A syntax error. The message gives only the cause, and never quotes a value, which may be a secret. */
export class TomlError extends Error {
  override name = 'TomlError';

  constructor(
    message: string,
    readonly line: number,
    readonly column: number,
  ) {
    super(message);
  }
}

/** An edit that cannot be made, such as setting `a.b` where `a` is a string. */
export class EditError extends Error {
  override name = 'EditError';
}

export function errorAt(text: string, offset: number, message: string): TomlError {
  const lines = text
    .slice(0, offset)
    .replace(/^\uFEFF/, '')
    .split('\n');
  return new TomlError(message, lines.length, (lines.at(-1) ?? '').length + 1);
}
