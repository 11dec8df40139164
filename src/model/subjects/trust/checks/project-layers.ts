import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { resolve } from '../../../config/resolve.ts';
import { listEffects } from '../../../effect-words.ts';
import { effectsOf, loosens } from '../../../effects.ts';

export const checkProjectLayers: Check = ({ setup, here }) => {
  const layers = here.layers.filter(({ kind, file }) => kind === 'project' && Object.keys(file.doc.data).length > 0);
  const unread = layers.flatMap(({ file, skipped }): Finding | [] => {
    if (!skipped) return [];
    const isChosen = here.trust?.level === 'untrusted';
    const message = `Codex skips this file: ${skipped}.`;
    const remedy = 'If you trust the project, `codex-setup trust` switches it on.';
    return { id: 'skipped-project', impact: isChosen ? 'advice' : 'ignored', file: file.path, message, remedy };
  });
  const top = layers.findLast(({ skipped }) => !skipped);
  const wider = top
    ? effectsOf([[resolve({ ...setup, project: { ...setup.project, folders: [] } }), here]]).filter(loosens)
    : [];
  if (!top || wider.length === 0) return unread;
  const widening: Finding = {
    id: 'project-widens',
    impact: 'advice',
    isRisk: true,
    file: top.file.path,
    message: `This project goes beyond your own settings: ${listEffects(wider)}.`,
    remedy: 'A trusted project may do that. `codex-setup untrust` switches its file off.',
    restsOn: 'machine',
  };
  return [...unread, widening];
};
