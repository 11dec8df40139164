/** Splits Markdown into sections that each start at a heading. A `#` in a code block is not a heading. */
function sectionsOf(text: string): string[] {
  const sections = [''];
  let isCode = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (/^\s*(```|~~~)/.test(line)) isCode = !isCode;
    sections.push(!isCode && /^#{1,6} /.test(line) ? line : sections.pop() + line);
  }
  return sections;
}

function holdsLines(text: string, part: string): boolean {
  const known = new Set(text.split('\n').map((line) => line.trim()));
  return part.split('\n').every((line) => known.has(line.trim()) || !line.trim());
}

/** The text that two instruction files share. A three-way merge uses it as the base if no earlier version is known. */
export function sharedSections(own: string, incoming: string): string {
  if (holdsLines(incoming, own)) return own;
  const shared = sectionsOf(incoming).filter((section) => holdsLines(own, section));
  return shared.join('').replace(/(?<=\n)\s+$/, '');
}
