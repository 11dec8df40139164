type Movement = 'up' | 'down' | 'left' | 'right' | 'home' | 'end' | 'pageUp' | 'pageDown';
export type KeyName = Movement | 'enter' | 'escape' | 'backspace' | 'clear' | 'review' | 'cancel';

/** A key press. `isPasted` is set if the key arrived in one chunk with others, as in a paste. */
export type Key = { name: KeyName; isPasted?: boolean } | { name: 'text'; text: string };

export interface LineInput {
  text: string;
  /** The cursor's position, as an offset into `text`. */
  caret: number;
}

/** The first character with its combining marks, such as accents. The cursor treats them as one character. */
export const firstCharacter = (text: string): string => /^.\p{M}*/su.exec(text)?.[0] ?? '';
const lastCharacter = (text: string): string => /\P{M}?\p{M}*$/u.exec(text.slice(-32))?.[0] ?? '';

export function editLine({ text, caret }: LineInput, key: Key): LineInput {
  const [before, after] = [text.slice(0, caret), text.slice(caret)];
  if (key.name === 'text') return { text: before + key.text + after, caret: caret + key.text.length };
  const [left, right] = [caret - lastCharacter(before).length, caret + firstCharacter(after).length];
  if (key.name === 'backspace') return { text: text.slice(0, left) + after, caret: left };
  if (key.name === 'clear') return { text: after, caret: 0 };
  const carets: Partial<Record<KeyName, number>> = { left, right, home: 0, end: text.length };
  return { text, caret: carets[key.name] ?? caret };
}
