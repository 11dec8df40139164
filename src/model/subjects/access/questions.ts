import { stringAt } from '../../../toml/values.ts';
import {
  ALLOWED_WINDOWS_SANDBOXES,
  allowedWindowsSandboxes,
  onceTrusted,
  WINDOWS_SANDBOXES,
  type WindowsSandbox,
} from '../../core/config/access.ts';
import { ruledOutBy } from '../../core/config/requirements.ts';
import { resolveBelow, resolveUpTo } from '../../core/config/resolve.ts';
import { fileAt, placeOf } from '../../core/config/setup.ts';
import type { AccessBase, AccessChoice, Target } from '../../core/forms/answers.ts';
import { type Ask, type Choice, choiceQuestion, goTo, type Move, type Question } from '../../core/forms/question.ts';
import { DEFAULT_PERMISSIONS, SANDBOX_MODE } from '../../core/keys/access.ts';
import { FULL_ACCESS, READ_ONLY, type SandboxMode, WORKSPACE } from '../../core/sandbox/policy.ts';
import { filledRows } from './describe.ts';
import { type AccessScreen, accessQuestion, previewAccess, withEnvFiles } from './preview.ts';
import { baseOfMade, profileBase, visibleProfiles } from './selection.ts';
import { askTicks } from './tick-questions.ts';
import { isMadeProfile, PROJECT_EDIT } from './ticks/made-profile.ts';
import { siteOf } from './ticks/tick.ts';

type AccessRow = Choice & { changesNothing?: boolean };

const CODEX_DEFAULT: AccessBase = { system: 'default' };

const olderMode = (name: SandboxMode): AccessBase => ({ system: SANDBOX_MODE, name });

const LABELS = {
  [WORKSPACE]: 'Edit any folder that Codex starts in',
  [READ_ONLY]: 'Read only',
  [PROJECT_EDIT]: 'Edit any folder, with .env files hidden',
  [FULL_ACCESS]: 'Everything, with no sandbox',
};

const idOf = ({ system, name }: { system: string; name?: string } = CODEX_DEFAULT): string =>
  system === 'default' ? 'unset' : `${system} ${name}`;

/** The row id of the access chosen so far in the wizard. If none is chosen, the id of the file's current access. */
function standingId({ given, setup, file }: Target): string {
  const site = siteOf(setup, file);
  return idOf(given.access?.base ?? baseOfMade(site) ?? site.given.access);
}

function confirmNoSandbox({ profile, next }: AccessScreen, agreed: Move): Question {
  const warning =
    'Every command that Codex runs could then read, change and send anything that you can: keys, other projects, the whole disk. A web page or a file can talk the model into it.';
  const no = goTo('no', 'No, keep a sandbox', askAccess(profile, next));
  const yes = { id: 'yes', label: 'Yes, no sandbox at all', choose: () => agreed };
  return choiceQuestion('Really run with no sandbox?', [warning], [no, yes]);
}

function row(screen: AccessScreen, label: string, choice: AccessChoice, hint?: string): AccessRow {
  const access = withEnvFiles(screen, choice);
  const { sandboxed, ...preview } = previewAccess(screen, access);
  const id = idOf(access.base);
  const move = { answers: screen.with({ access }), next: screen.next };
  const dropsSandbox = !sandboxed && !preview.changesNothing && id !== 'unset';
  const choose = (): Move => (dropsSandbox ? { next: () => confirmNoSandbox(screen, move) } : move);
  const isCurrent = preview.changesNothing && id !== 'unset';
  return { id, label, hint: hint ?? (isCurrent ? 'current' : undefined), ...preview, choose };
}

const profileRow = (screen: AccessScreen, name: keyof typeof LABELS): AccessRow =>
  row(screen, LABELS[name], { base: profileBase(name) });

function unsetRow(screen: AccessScreen): AccessRow {
  const { setup, file, unsetLabel } = screen;
  const isUsual = file === setup.user.path && !onceTrusted(resolveBelow(setup, file)).access.cappedBy;
  const choice = { base: CODEX_DEFAULT };
  return isUsual ? row(screen, 'Edit projects that I trust', choice, 'recommended') : row(screen, unsetLabel, choice);
}

/** Makes a row open the checklist of access options. Picking the current access again leaves its options checked. */
function thenTicks(screen: AccessScreen, option: AccessRow): AccessRow {
  const answers = () => (option.id === standingId(screen) ? undefined : option.choose('').answers);
  return { ...option, choose: () => ({ answers: answers(), next: accessQuestion(screen, askTicks) }) };
}

function askCustomBase(screen: AccessScreen): Question {
  const profiles = ([WORKSPACE, READ_ONLY, PROJECT_EDIT] as const).map((name) => profileRow(screen, name));
  const options = [unsetRow(screen), ...profiles].map((option) => thenTicks(screen, option));
  const initial = options.find(({ id }) => id === standingId(screen))?.id ?? 'unset';
  return { kind: 'choice', id: 'custom base', title: 'Which access do you want to add to?', initial, options };
}

function modeRows(screen: AccessScreen): AccessRow[] {
  const mode = (label: string, name: SandboxMode): AccessRow => row(screen, label, { base: olderMode(name) }, name);
  return [
    { ...thenTicks(screen, mode('Work in the project…', 'workspace-write')), opens: true },
    mode('Read only', 'read-only'),
    mode('Everything, with no sandbox', 'danger-full-access'),
  ];
}

function askSandboxMode(screen: AccessScreen): Question {
  const options = modeRows(screen);
  const { access } = screen.given;
  const intro = ['They cannot hide files from commands. The other choices can.'];
  const initial = access ? idOf(access.base) : (options.find((option) => option.changesNothing)?.id ?? '');
  return { kind: 'choice', id: 'sandbox mode', title: 'Which of the older sandbox modes?', intro, initial, options };
}

interface Submenu {
  label: string;
  means: string;
  ask(screen: AccessScreen): Question;
  /** The narrowest access in the submenu. If even that access is not allowed, the submenu is unavailable. */
  least?: AccessChoice;
}

const SUBMENUS = {
  more: {
    label: 'Allow or hide more…',
    means: 'Caches, commits, the network, more folders, and what to hide: one tick each, with its cost.',
    ask: askTicks,
  },
  other: {
    label: 'Other…',
    means: 'Edit any folder, do without a sandbox, or use access that you have defined.',
    ask: askOther,
  },
  custom: {
    label: 'Custom…',
    means: 'Choose what Codex may edit, and then what else to allow or hide.',
    ask: askCustomBase,
    least: { base: profileBase(READ_ONLY), network: ['network'] },
  },
  older: {
    label: 'Older sandbox modes…',
    means: 'The three levels of access that most guides teach.',
    ask: askSandboxMode,
    least: { base: olderMode('read-only') },
  },
};

function submenuRow(screen: AccessScreen, id: keyof typeof SUBMENUS): AccessRow {
  const { label, means, ask, least }: Submenu = SUBMENUS[id];
  const unavailable = least && previewAccess(screen, least).unavailable;
  return goTo(id, label, accessQuestion(screen, ask), { opens: true, unavailable, details: () => [['Means', means]] });
}

function askOther(screen: AccessScreen): Question {
  const own = Object.entries(visibleProfiles(screen.setup, screen.file)).flatMap(([name, table]) => {
    if (name === PROJECT_EDIT || isMadeProfile(name, table)) return [];
    return row(screen, `Your own "${name}"`, { base: profileBase(name) }, stringAt(table, ['description']));
  });
  const options = [
    profileRow(screen, WORKSPACE),
    profileRow(screen, PROJECT_EDIT),
    ...own,
    submenuRow(screen, 'custom'),
    // Do not offer `sandbox_mode` in a profile: it would discard the deny rules of config.toml.
    ...(screen.profile === undefined ? [submenuRow(screen, 'older')] : []),
    profileRow(screen, FULL_ACCESS),
  ];
  const { access } = screen.given;
  const chosen = access?.base?.system === SANDBOX_MODE ? 'older' : access?.clears ? 'custom' : idOf(access?.base);
  return { kind: 'choice', id: 'other access', title: 'Which other access?', initial: access ? chosen : '', options };
}

function usualRows(screen: AccessScreen): AccessRow[] {
  const hiding = { base: CODEX_DEFAULT, hide: ['home'] };
  const hidden = { ...row(screen, 'Edit any folder, with my keys and logins hidden', hiding), id: 'hidden home' };
  const rest = [profileRow(screen, READ_ONLY), submenuRow(screen, 'other')];
  return [unsetRow(screen), submenuRow(screen, 'more'), ...(hidden.unavailable ? [] : [hidden]), ...rest];
}

/** The "Keep what you have" row, shown when no other row matches the file's current access. */
function keepRow(screen: AccessScreen): AccessRow {
  const { data } = fileAt(screen.setup, screen.file).doc;
  const label = `Keep what you have: ${data[DEFAULT_PERMISSIONS] ?? data[SANDBOX_MODE] ?? "Codex's default, with more"}`;
  const choose = (): Move => ({ answers: screen.with({ access: undefined }), next: screen.next });
  return { id: 'keep', label, hint: 'current', details: previewAccess(screen).details, choose };
}

const WINDOWS_WORDS: Record<WindowsSandbox, Record<'Sandbox' | 'Means' | 'Cost', string>> = {
  unelevated: {
    Sandbox: 'Basic: needs no administrator',
    Means: 'Commands run as you, with the right to write taken away outside the project.',
    Cost: 'It cannot hide files or limit hosts, and a program can get round its ban on the network.',
  },
  elevated: {
    Sandbox: 'Stronger: an administrator sets it up once',
    Means: 'Commands run as a separate Windows user, behind the firewall. It can hide files and limit hosts.',
    Cost: 'Codex asks for an administrator when it next starts, and no command runs until one agrees.',
  },
  mxc: {
    Sandbox: "Windows' own containers",
    Means: 'Commands run in a container that Windows provides.',
    Cost: 'Only the newest builds of Windows have them. On any other, no command runs.',
  },
};

function askWindowsSandbox(screen: AccessScreen, initial: WindowsSandbox): Question {
  const { setup, profile, next } = screen;
  const allowed = allowedWindowsSandboxes(setup);
  const ban = ruledOutBy(setup.machine, placeOf(setup.requirements, ALLOWED_WINDOWS_SANDBOXES));
  const options = WINDOWS_SANDBOXES.map((name) => ({
    id: name,
    label: WINDOWS_WORDS[name].Sandbox,
    hint: name,
    unavailable: allowed.length > 0 && !allowed.includes(name) ? ban : undefined,
    details: () => filledRows({ ...WINDOWS_WORDS[name], Sandbox: undefined }),
    choose: () => ({ answers: screen.with({ windowsSandbox: name }), next: askAccess(profile, next) }),
  }));
  const title = 'How should Windows keep commands in their sandbox?';
  return { kind: 'choice', id: 'windows sandbox', title, initial, options };
}

/** The row for choosing a Windows sandbox. It is a row, not a separate step, to keep the wizard short. */
function windowsRows(screen: AccessScreen): Choice[] {
  const { setup, file } = screen;
  const name = setup.machine.platform === 'win32' && resolveUpTo(setup, file).access.windowsSandbox;
  if (!name || name === 'none' || file !== setup.user.path) return [];
  const more = { hint: name, opens: true, details: () => filledRows(WINDOWS_WORDS[name]) };
  return [goTo('windows sandbox', 'Choose the Windows sandbox…', () => askWindowsSandbox(screen, name), more)];
}

export function askAccess(profile?: string, next?: Ask): Ask {
  return accessQuestion({ profile, next }, (screen) => {
    const followsOlder = profile && resolveBelow(screen.setup, screen.file).access.system === SANDBOX_MODE;
    const offered = followsOlder ? [unsetRow(screen), ...modeRows(screen)] : usualRows(screen);
    const present = offered.find((option) => option.changesNothing) ?? keepRow(screen);
    const options = [...(offered.includes(present) ? [] : [present]), ...offered, ...windowsRows(screen)];
    // When the user comes back to this screen, the cursor is on the row that led to their answer.
    const { access } = screen.given;
    const chosen = access?.clears ? 'more' : access?.hide ? 'hidden home' : idOf(access?.base);
    const initial = access ? (options.find(({ id }) => id === chosen)?.id ?? 'other') : present.id;
    return { kind: 'choice', id: 'access', title: 'What may Codex do without asking?', initial, options };
  });
}
