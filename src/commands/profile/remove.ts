import { launchCommand } from '../../model/config/resolve.ts';
import { existingOverlay } from '../../model/subjects/profiles/names.ts';
import type { Run } from '../session.ts';
import { write } from '../write/index.ts';

export const remove: Run = (session, [name = '']) =>
  write(session, {
    changes: ({ overlays }) => [{ op: 'write', file: existingOverlay(overlays, name).path, text: undefined }],
    risks: () => [`This deletes the profile. \`${launchCommand(name)}\` will then run with the base config, silently.`],
    summary: ({ updates }) => [
      updates.length > 0 ? '`codex-setup undo` brings it back.' : 'It is a link that leads nowhere. Delete it by hand.',
    ],
  });
