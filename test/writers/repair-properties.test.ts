import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { repair, TRUSTED } from '../model/checks/support.ts';
import { PROPERTY_SCALE } from '../support/scale.ts';

const word = (key, ...words) => fc.constantFrom(...words.map((value) => `${key} = "${value}"`));
const some = (...lines) =>
  fc.tuple(...lines.map((line) => fc.option(line, { freq: 2 }))).map((all) => all.filter(Boolean));

const approval = word('approval_policy', 'untrusted', 'on-request', 'on-failure', 'never');
const mode = word('sandbox_mode', 'read-only', 'workspace-write', 'danger-full-access');
const selector = word('default_permissions', ':read-only', ':workspace', 'guarded');
const network = fc.constantFrom(
  'sandbox_workspace_write.network_access = true',
  'sandbox_workspace_write.network_access = false',
);
const search = fc.constantFrom(
  'web_search = "disabled"',
  'web_search = "live"',
  'features.web_search_request = true',
  'features.web_search_request = false',
);
const ignored = fc.oneof(
  fc.constantFrom(
    'network_access = true',
    'sandbox = "danger-full-access"',
    'sandbox = "read-only"',
    'aproval_policy = "never"',
    'web_search_request = true',
  ),
  fc.oneof(approval, mode, selector).map((line) => `tui.${line}`),
);
const rarely = (line) => fc.option(line, { freq: 2 });
const settings = some(
  approval,
  mode,
  rarely(selector),
  rarely(network),
  rarely(search),
  rarely(ignored),
  word('model', 'a', 'b'),
);
const named = (names) =>
  fc.dictionary(fc.constantFrom(...names), settings, { maxKeys: names.length, noNullPrototype: true });

const GUARDED = '[permissions.guarded]\nextends = ":workspace"\nfilesystem."~/.ssh" = "deny"';
const numbered = (lines, place) => lines.map((line, index) => `${line} # ${place}-${index}\n`).join('');

const configs = fc
  .record({
    base: settings,
    selected: rarely(fc.constantFrom('a', 'b', 'c')),
    tables: named(['a', 'b']),
    overlays: named(['c', 'd']),
    project: rarely(settings),
    trusted: fc.boolean(),
  })
  .map(({ base, selected, tables, overlays, project, trusted }) => {
    const legacy = Object.entries(tables).map(([name, lines]) => `[profiles.${name}]\n${numbered(lines, name)}`);
    const isGuarded = JSON.stringify([base, tables, overlays, project]).includes('guarded');
    const rest = [...legacy, isGuarded ? `${GUARDED}\n` : '', trusted ? TRUSTED : ''].join('');
    return {
      user: numbered(selected ? [`profile = "${selected}"`, ...base] : base, 'base') + rest,
      overlays: Object.fromEntries(Object.entries(overlays).map(([name, lines]) => [name, numbered(lines, name)])),
      project: project ? numbered(project, 'project') : undefined,
    };
  });

/** What a stack of layers allows, with larger numbers for more. It shares no code with the product. */
function allowed(layers, trust) {
  const last = (read) => layers.map(read).findLast((value) => value !== undefined);
  const profiles = Object.assign({}, ...layers.map((layer) => layer.permissions));
  const levels = { 'read-only': 0, ':read-only': 0, 'workspace-write': 1, ':workspace': 1, 'danger-full-access': 2 };
  const chain = (name) => (profiles[name] ? [profiles[name], ...chain(profiles[name].extends)] : []);
  const name =
    last((layer) => layer.default_permissions ?? layer.sandbox_mode) ?? (trust ? 'workspace-write' : 'read-only');
  const writes = levels[chain(name).at(-1)?.extends ?? name];
  const optIn = name === 'workspace-write' && last((layer) => layer.sandbox_workspace_write?.network_access);
  const reachesNetwork = writes === 2 || optIn || chain(name).some((profile) => profile.network?.enabled);
  const policy = last((layer) => layer.approval_policy) ?? (trust === 'untrusted' ? 'untrusted' : 'on-request');
  const searchMode =
    last((layer) => layer.web_search) ?? (last((layer) => layer.features?.web_search_request) ? 'live' : 'cached');
  return {
    writes,
    network: Number(Boolean(reachesNetwork)),
    readsKeys: Number(!chain(name).some((profile) => profile.filesystem?.['~/.ssh'] === 'deny')),
    neverAsks: Number(policy === 'never'),
    writesUnasked: Number(policy !== 'untrusted' && writes > 0),
    search: ['disabled', 'cached', 'live'].indexOf(searchMode),
  };
}

function layersOf({ user, overlays }, profile) {
  const base = parse(user);
  const name = profile ?? base.profile;
  const { default_permissions: _, sandbox_workspace_write: __, ...table } = base.profiles?.[name] ?? {};
  return [base, name in overlays ? parse(overlays[name]) : table];
}

function expectSoundRepair(before) {
  const { texts: after, left } = repair(before);
  const names = [undefined, ...Object.keys(parse(before.user).profiles ?? {}), ...Object.keys(before.overlays)];
  for (const profile of names) {
    const folders = [undefined, 'trusted', 'untrusted'].map(
      (trust) => (texts) => allowed(layersOf(texts, profile), trust),
    );
    const inProject = (texts) => allowed([...layersOf(texts, profile), parse(texts.project ?? '')], 'trusted');
    for (const judge of before.user.includes(TRUSTED) ? [...folders, inProject] : folders) {
      const was = judge(before);
      expect(
        Object.entries(judge(after)).filter(([what, level]) => level > was[what]),
        `profile ${profile}`,
      ).toEqual([]);
    }
  }
  const comments = (texts) => JSON.stringify(texts).match(/# \w+-\d/g) ?? [];
  expect(comments(after)).toEqual(expect.arrayContaining(comments(before)));
  expect(left.filter(({ impact }) => impact === 'fatal').map(({ message }) => message)).toEqual([]);
  expect(repair(after).changes).toEqual([]);
}

test('a repair lets Codex start, loosens nothing, keeps every comment, and is done in one run', {
  timeout: 120_000 * PROPERTY_SCALE,
}, () => {
  fc.assert(fc.property(configs, expectSoundRepair), {
    seed: Number(process.env.PROPERTY_SEED ?? 4),
    numRuns: 60 * PROPERTY_SCALE,
  });
});

test.each([
  { user: `[profiles.a]\napproval_policy = "untrusted"\n${TRUSTED}`, project: 'sandbox_mode = "danger-full-access"\n' },
  {
    user: `${GUARDED}\n${TRUSTED}`,
    overlays: { c: 'default_permissions = "guarded"\n' },
    project: 'approval_policy = "untrusted"\n',
  },
])('a case that the property once found: %j', (texts) => expectSoundRepair({ overlays: {}, ...texts }));
