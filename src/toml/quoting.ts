/** Whether single quotes can hold the text, given that they have no escapes. */
export function fitsLiteral(text: string): boolean {
  return !/['\p{Cc}]/u.test(text);
}

/** Escapes the control characters that TOML allows raw in double quotes, but that a terminal would act on. */
export function escapeControls(quoted: string): string {
  return quoted.replace(/[\t\x7f-\x9f]/g, (character) =>
    character === '\t' ? '\\t' : `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`,
  );
}
