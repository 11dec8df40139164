import { join } from 'node:path';
import envPaths from 'env-paths';

/** Outside the checkout: it takes gigabytes, and Wine links the whole disk into it. */
export const LANE = envPaths('codex-setup-windows-tests', { suffix: '' }).cache;

const PREFIX = join(LANE, 'wine');
export const DRIVE_C = join(PREFIX, 'drive_c');

/** PowerShell's Linux build. */
export const PWSH = join(LANE, 'powershell', 'bin', 'pwsh');

export const WINE_VARIABLES = {
  HOME: LANE,
  USER: 'me',
  PATH: '/usr/lib/wine:/usr/local/bin:/usr/bin:/bin',
  LANG: 'C.UTF-8',
  WINEPREFIX: PREFIX,
  WINEDEBUG: '-all',
  // Without the first two, Wine offers to download them.
  WINEDLLOVERRIDES: 'mscoree,mshtml=;bcryptprimitives=n',
};
