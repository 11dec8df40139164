import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function noticeOf(folder: string): { title: string; text: string } {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const credit = `Copyright (c) ${author?.name ?? author}. Licensed under the ${license} licence.`;
  return { title: `${name} ${version}`, text: file ? readFileSync(join(folder, file), 'utf8').trim() : credit };
}

/** The licence of each package that has a module in the bundle. A text that several share stands once. */
export function notices(modules: readonly string[]): string {
  const folders = modules.flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path.replaceAll('\\', '/')) ?? [],
  );
  const titlesByText = new Map<string, string[]>();
  for (const { title, text } of [...new Set(folders)].sort().map(noticeOf)) {
    titlesByText.set(text, [...(titlesByText.get(text) ?? []), title]);
  }
  const sections = [...titlesByText].map(([text, titles]) => `${titles.join('\n')}\n\n${text}\n`);
  return ['codex-setup includes code from these packages.\n', ...sections].join(`\n${'-'.repeat(72)}\n`);
}
