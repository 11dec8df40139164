import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { attempt } from './errors.ts';
import { host } from './host.ts';

export interface CodexLocation {
  command: string;
  /** Codex's version, from its package manifest. Known only if Codex was installed from an official package. */
  version?: string;
}

/** Reads the binary's path and version from the manifest that Codex's official packages include. */
function packagedAt(folder: string): CodexLocation | undefined {
  const manifest = attempt(() => JSON.parse(readFileSync(join(folder, 'codex-package.json'), 'utf8')));
  return manifest?.entrypoint ? { command: join(folder, manifest.entrypoint), version: manifest.version } : undefined;
}

/** Finds the native binary behind npm's `codex` script. Going through the script would start a second Node. */
function behindLauncher(root: string): CodexLocation | undefined {
  const name = `codex-${process.platform}-${process.arch}`;
  return ['node_modules/@openai', '..', '../@openai']
    .map((packages) => join(root, packages, name, 'vendor'))
    .flatMap((vendor) => host.namesIn(vendor).flatMap((target) => packagedAt(join(vendor, target)) ?? []))[0];
}

/** Resolves `command` to the file that it runs. On Windows, npm, pnpm and Yarn install a batch file, not a symlink. */
function targetOf(command: string): string {
  const script = /\.cmd$/i.test(command) ? attempt(() => readFileSync(command, 'utf8')) : undefined;
  const named = /"(?:%(?:dp0%|~dp0)\\?)?([^"%]*\\bin\\codex\.js)"/.exec(script ?? '')?.[1];
  return host.realPath(resolve(dirname(command), named ?? command)) ?? command;
}

function onPath(): CodexLocation | undefined {
  const command = host.findProgram('codex');
  if (command === undefined) return undefined;
  const real = targetOf(command);
  const root = dirname(dirname(real));
  if (real.endsWith(`${sep}bin${sep}codex.js`)) return behindLauncher(root) ?? { command };
  const packaged = packagedAt(root);
  return packaged?.command === real ? packaged : { command };
}

/** The paths where the desktop app may keep Codex. On Windows, skips dot folders, which hold unfinished updates. */
function appBinaries(platform: NodeJS.Platform, home: string): string[] {
  if (platform === 'darwin') {
    return ['/', home].flatMap((top) =>
      ['ChatGPT.app', 'Codex.app'].map((app) => join(top, 'Applications', app, 'Contents/Resources/codex')),
    );
  }
  if (platform !== 'win32') return [];
  const bin = join(process.env.LOCALAPPDATA ?? join(home, 'AppData/Local'), 'OpenAI/Codex/bin');
  return ['', ...host.namesIn(bin)].flatMap((name) => (name.startsWith('.') ? [] : join(bin, name, 'codex.exe')));
}

/** The newest Codex inside the desktop app, which reads the same config but is not on the PATH. */
export function inDesktopApp(platform = process.platform, home = homedir()): CodexLocation | undefined {
  const [command] = appBinaries(platform, home)
    .filter((path) => host.kindOf(path) === 'file')
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  return command === undefined ? undefined : { command };
}

let located: CodexLocation | undefined;

export function locateCodex(): CodexLocation | undefined {
  located ??= onPath() ?? inDesktopApp();
  return located;
}
