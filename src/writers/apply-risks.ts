import { previewChanges } from '../model/config/change.ts';
import { outsideProjects, type Resolution, resolve } from '../model/config/resolve.ts';
import type { Setup } from '../model/config/setup.ts';
import { programsIn } from '../model/programs.ts';
import { maskValue } from '../model/secrets/mask.ts';
import { loosenings } from '../model/subjects/access/compare.ts';
import { trustPath, withoutTrust } from '../model/subjects/trust/lookup.ts';
import { withItems } from '../model/words.ts';
import { applyToData, type Edit } from '../toml/edits.ts';
import { formatValue } from '../toml/format.ts';
import { formatKey } from '../toml/keys.ts';
import { entriesAt, type Leaf, leavesOf, sameValue, type TomlTable, valueAt } from '../toml/values.ts';
import type { Plan } from './plan.ts';

/** Keys of a server or a provider that change neither what runs nor where anything is sent. */
const TUNING = /^(name|required|(en|dis)abled_tools)$|_(timeout_(sec|ms)|max_retries)$/;
/** Keys that decide who gets the prompts and credentials, or where code comes from. */
const DESTINATION =
  /^(model_provider|oss_provider|\w+_(base_url|endpoint|callback_url))$|^(model_providers|mcp_enterprise_managed_auth)\.|^otel\.(\w*exporter\.|headers_helper$|log_user_prompt$)|^marketplaces\..*\.(source|ref)$/;
/** Guards outside the sandbox, each with the values that do not loosen it. */
const GUARDS: [key: RegExp, safe: unknown[]][] = [
  [/^(apps|plugins|mcp_servers)\..*(approval_mode|approvals_reviewer)$/, ['prompt', 'user']],
  [/^(browser|computer)_use\./, ['deny', false]],
];
/** Guards that hold only once they are set, so that only a change to one can loosen it. */
const SET_GUARDS: typeof GUARDS = [
  [/^(features\.(codex_)?hooks|allow_login_shell|(apps|plugins)\..*enabled)$/, [false]],
  [/^(forced_\w+|auto_review\.policy|tools\.web_search\.allowed_domains)$/, []],
];

function changedLeaves(before: TomlTable, after: TomlTable): Leaf[] {
  return leavesOf(withoutTrust(after)).filter(({ path, value }) => !sameValue(valueAt(before, path), value));
}

const spelt = ({ path, value }: Leaf): string => `${formatKey(path)} = ${formatValue(maskValue(path, value))}`;

const isTuning = ({ path }: Leaf): boolean => path.length === 3 && TUNING.test(path[2] ?? '');

/** An entry counts whole when any part of it changes: one variable can make a server run other code. */
function addedPrograms(before: TomlTable, after: TomlTable, changed: readonly Leaf[]): string[] {
  const edits = changed.flatMap((leaf): Edit | [] => {
    const path = leaf.path.slice(0, leaf.path[0] === 'shell_environment_policy' ? 3 : 2);
    return isTuning(leaf) ? [] : { op: 'set', path, value: valueAt(after, path) ?? {} };
  });
  const hookLines = (data: TomlTable): string[] => programsIn({ hooks: data.hooks ?? {} });
  const old = hookLines(before);
  const isOld = (line: string): boolean => old.includes(line) && old.splice(old.indexOf(line), 1).length > 0;
  const { hooks: _, ...others } = applyToData({}, edits);
  return [...programsIn(others), ...hookLines(after).filter((line) => !isOld(line))];
}

function loosensGuard({ path, value }: Leaf, before: TomlTable): boolean {
  const key = formatKey(path);
  // A switch of one app or tool overrides those of `_default` and of the app.
  const isOffAbove = (app: string): boolean => entriesAt(before, ['apps', app]).some(([, set]) => set === false);
  const isSet =
    valueAt(before, path) !== undefined || (path[0] === 'apps' && ['_default', path[1] ?? ''].some(isOffAbove));
  return [...GUARDS, ...(isSet ? SET_GUARDS : [])].some(
    ([pattern, safe]) => pattern.test(key) && !safe.includes(value),
  );
}

/** With no access selected, a setting such as `network_access` shows its effect only in a trusted project. */
function inTrustedProject(setup: Setup): Setup {
  const outside = outsideProjects(setup);
  return previewChanges(outside, [
    { op: 'set', file: setup.user.path, path: trustPath(outside.project.cwd), value: 'trusted' },
  ]);
}

type Gains = Record<'programs' | 'destinations' | 'access', string[]>;

function gainsWith({ before, after }: Plan, profile: string | undefined): Gains {
  const pair = (place: (setup: Setup) => Setup): [Resolution, Resolution] => [
    resolve(place(before), profile),
    resolve(place(after), profile),
  ];
  const [was, is] = pair(outsideProjects);
  const changed = changedLeaves(was.merged, is.merged);
  return {
    programs: addedPrograms(was.merged, is.merged, changed),
    destinations: changed.filter((leaf) => DESTINATION.test(formatKey(leaf.path)) && !isTuning(leaf)).map(spelt),
    access: [
      ...loosenings(was, is),
      ...loosenings(...pair(inTrustedProject)),
      ...changed.filter((leaf) => loosensGuard(leaf, was.merged)).map(spelt),
    ],
  };
}

const HEADINGS: Record<keyof Gains, string> = {
  programs: 'It adds or changes what Codex runs:',
  destinations: 'It changes who Codex talks to:',
  access: 'It widens access:',
};

/** What a file that someone else wrote would switch on, with any profile. Nothing is left off the lists. */
export function applyRisks(plan: Plan): string[] {
  const plain = gainsWith(plan, undefined);
  const overlays = [...plan.after.overlays.keys()].map((profile) => ({ profile, gains: gainsWith(plan, profile) }));
  return (Object.keys(HEADINGS) as (keyof Gains)[]).flatMap((kind) => {
    const further = overlays.flatMap(({ profile, gains }) =>
      gains[kind].flatMap((item) => (plain[kind].includes(item) ? [] : `${item} (with --profile ${profile})`)),
    );
    const items = [...new Set([...plain[kind], ...further])];
    return items.length > 0 ? withItems(HEADINGS[kind], items, Infinity) : [];
  });
}
