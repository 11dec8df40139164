import { applyToData } from '../../../toml/edits.ts';
import { entriesAt, valueAt } from '../../../toml/values.ts';
import { isRemovedFeature } from '../../catalog.ts';
import type { Finding, Fix } from '../../checks/finding.ts';
import type { Check, View } from '../../checks/input.ts';
import { at, commentingOut, fixBy, moving } from '../../checks/parts.ts';
import type { ConfigFile } from '../../config/setup.ts';
import { webSearchMode } from './compare.ts';
import { SEARCH_FLAGS } from './fields.ts';

const asSearchMode = (file: ConfigFile, from: string[], mode: string): Fix =>
  fixBy(file, { op: 'move', from, to: ['web_search'] }, { op: 'set', path: ['web_search'], value: mode });

function keepingSearchMode({ file, given }: View, path: string[]): Fix {
  const mode = webSearchMode(given.merged);
  const isIdle = mode === webSearchMode(applyToData(given.merged, [{ op: 'remove', path }]));
  const isInert = given.merged.web_search !== undefined || (isIdle && file === given.setup.user);
  return isInert ? fixBy(file, { op: 'commentOut', path }) : asSearchMode(file, path, mode);
}

/** A switch under `[tools]` loads, and is no longer read. */
export const checkSearchTool: Check = ({ views }) =>
  views.flatMap(({ file, given }): Finding | [] => {
    const path = ['tools', 'web_search'];
    const isOn = valueAt(file.doc.data, path);
    if (typeof isOn !== 'boolean') return [];
    const mode = isOn ? 'live' : 'disabled';
    const renaming = asSearchMode(file, path, mode);
    return {
      id: 'renamed-key',
      impact: 'ignored',
      ...at(file, path),
      message: `Codex ignores tools.web_search, so web search is ${webSearchMode(given.merged)}.`,
      remedy: `The real key is web_search, at the top level, as in web_search = "${mode}".`,
      fixes: [
        given.merged.web_search === undefined ? { ...renaming, activates: ['web_search'] } : commentingOut(file, path),
      ],
    };
  });

export const checkFeatures: Check = ({ views, catalog }) =>
  views.flatMap((view) =>
    entriesAt(view.file.doc.data, ['features']).flatMap(([flag, value]): Finding | [] => {
      if (typeof value !== 'boolean') return [];
      const path = ['features', flag];
      const deprecated = (remedy: string, fix: Fix): Finding => {
        const message = `features.${flag} is deprecated, and Codex warns about it.`;
        return { id: 'deprecated-feature', impact: 'ignored', ...at(view.file, path), message, remedy, fixes: [fix] };
      };
      if (flag === 'codex_hooks')
        return deprecated('Use features.hooks.', moving(view.file, path, ['features', 'hooks']));
      if (SEARCH_FLAGS.includes(flag))
        return deprecated('Use web_search, at the top level.', keepingSearchMode(view, path));
      if (!isRemovedFeature(catalog, flag)) return [];
      const message = `Codex has removed the flag features.${flag}.`;
      return {
        id: 'removed-feature',
        impact: 'advice',
        ...at(view.file, path),
        message,
        remedy: 'The line can go.',
        cause: 'removed',
      };
    }),
  );
