import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, isTable, namesAt, stringAt, type TomlValue, valueAt } from '../../../toml/values.ts';
import { defineCheck, eachLaunch, eachValue, extendCheck, whereMerged } from '../../core/checks/check.ts';
import { MISSING_KEY, RENAMED_KEY } from '../../core/checks/common.ts';
import type { Fix, Impact } from '../../core/checks/finding.ts';
import { commentOutFix, fixBy, setFix, shortValue, topFile } from '../../core/checks/fixes.ts';
import { missingProgram, programIn, UNSET_VARIABLE, unsetVariable } from '../../core/checks/programs.ts';
import { isProjectFile } from '../../core/config/files.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import { ownFiles } from '../../core/config/setup.ts';
import {
  BASE_URL,
  DEFAULT_PROVIDER,
  ENV_KEY,
  EXPERIMENTAL_BEARER_TOKEN,
  MODEL_PROVIDER,
  MODEL_PROVIDERS,
  OPENAI_BASE_URL,
  WIRE_API,
} from '../../core/keys/providers.ts';
import { freeName, isWebAddress } from '../../core/names.ts';
import type { Subject } from '../../core/subject.ts';
import { didYouMean } from '../../core/words.ts';
import { variableNamedBy } from '../environment/index.ts';
import { BUILT_IN_PROVIDERS, keyVariable, RESERVED_PROVIDERS, selectedProvider } from './choice.ts';

export * from './choice.ts';
export * from './questions.ts';

const MUST_SPEAK = 'The server must speak the Responses API.';

/** Whether `[model_providers.openai]` only repeats OpenAI's address, with no API key, and so adds nothing. */
function restatesOpenAi(name: string, provider: TomlValue): boolean {
  const address = stringAt(provider, [BASE_URL]) ?? 'https://api.openai.com/';
  return name === DEFAULT_PROVIDER && address.startsWith('https://api.openai.com/') && !valueAt(provider, [ENV_KEY]);
}

function renaming(resolution: Resolution, name: string, renamed: string, restates: boolean): Fix {
  const { setup, merged } = resolution;
  const move = { op: 'move', from: [MODEL_PROVIDERS, name], to: [MODEL_PROVIDERS, renamed] } as const;
  const files = ownFiles(setup).filter(({ path }) => !isProjectFile(setup, path));
  // When no model_provider is set, Codex selects "openai".
  const byDefault =
    name === DEFAULT_PROVIDER && merged[MODEL_PROVIDER] === undefined ? topFile(resolution, move.from) : undefined;
  const selecting = files.filter((file) => !restates && (file === byDefault || file.doc.data[MODEL_PROVIDER] === name));
  const changes = [
    ...files.flatMap((file) => (valueAt(file.doc.data, move.from) ? fixBy(file, move).changes : [])),
    ...selecting.flatMap((file) => setFix(file, [MODEL_PROVIDER], renamed).changes),
  ];
  const caveat =
    selecting.length > 0
      ? `${MODEL_PROVIDER} now selects your table, as "${renamed}".`
      : `Nothing selects "${renamed}", so "${name}" means the built-in provider and its own address.`;
  return { changes, caveat };
}

const ANY_PROVIDER = `${MODEL_PROVIDERS}.*`;

const RESERVED_PROVIDER = defineCheck('reserved-provider', 'fatal', {
  stage: 'early',
  codexDoes: 'Stops at a table for `openai`, `ollama` or `lmstudio`',
  fixDoes:
    "Renames it, and selects it where the old name was selected. A table that only restates OpenAI's address is left unselected",
  find: whereMerged(ANY_PROVIDER, ({ given, path: [, name = ''], value }) => {
    if (!RESERVED_PROVIDERS.includes(name)) return;
    const renamed = freeName(`${name}-custom`, (id) => valueAt(given.merged, [MODEL_PROVIDERS, id]) !== undefined);
    const message = `the built-in provider "${name}" cannot be redefined.`;
    const restates = restatesOpenAi(name, value);
    const remedy = restates
      ? `Rename yours to ${renamed}. It has no sign-in, so stay with the built-in one, which has the same address.`
      : `Rename yours to ${renamed}, and select it by that name in ${MODEL_PROVIDER}.`;
    return { message, remedy, fixes: [renaming(given, name, renamed, restates)] };
  }),
});

const UNNAMED_PROVIDER = extendCheck(MISSING_KEY, {
  stage: 'early',
  find: whereMerged(ANY_PROVIDER, ({ file, path, value }) => {
    const [, name = ''] = path;
    if (!isTable(value) || value.name || BUILT_IN_PROVIDERS.includes(name)) return;
    const message = `${formatKey(path)} has no name.`;
    const fixes = [setFix(file, [...path, 'name'], name)];
    return { message, remedy: 'Add name.', fixes, fromSnapshot: true, restsOn: 'other-layers' };
  }),
});

const CHAT_WIRE_API = defineCheck('chat-wire-api', 'fatal', {
  stage: 'early',
  codexDoes: `Stops at \`${WIRE_API} = "chat"\``,
  fixDoes: 'Writes `responses`, which the server must speak',
  find: whereMerged(`${ANY_PROVIDER}.${WIRE_API}`, ({ file, path, value }) => {
    if (value !== 'chat') return;
    const caveat = `Provider ${formatKey(path.slice(1, 2))} now uses ${WIRE_API} "responses". ${MUST_SPEAK}`;
    const fixes = [{ ...setFix(file, path, 'responses'), caveat }];
    return { message: `${WIRE_API} "chat" is no longer supported.`, remedy: `Use "responses". ${MUST_SPEAK}`, fixes };
  }),
});

const UNDEFINED_PROVIDER = defineCheck('undefined-provider', 'fatal', {
  codexDoes: `Stops at a \`${MODEL_PROVIDER}\` with no table`,
  fixDoes: 'Corrects only its case, and `ollama-chat`',
  find: whereMerged(MODEL_PROVIDER, ({ file, given, path, value: name }, { setup }) => {
    if (typeof name !== 'string' || setup.requirements.doc.data[MODEL_PROVIDER]) return;
    const known = [...RESERVED_PROVIDERS, ...namesAt(given.effective, [MODEL_PROVIDERS])];
    if (known.includes(name) || BUILT_IN_PROVIDERS.includes(name)) return;
    const meant = name === 'ollama-chat' ? 'ollama' : known.find((other) => other.toLowerCase() === name.toLowerCase());
    return {
      message: `the provider ${shortValue(path, name)} is not defined.`,
      remedy: `${didYouMean(meant ?? name, known)}Define [${formatKey([MODEL_PROVIDERS, name])}] with a name and a ${BASE_URL}. ${MUST_SPEAK}`,
      // Fix only an obvious typo: a guess could send the user's code to a provider that they did not choose.
      fixes: meant ? [setFix(file, path, meant)] : [],
      fromSnapshot: true,
      restsOn: 'other-layers',
    };
  }),
});

const SIGN_INS = [ENV_KEY, EXPERIMENTAL_BEARER_TOKEN, 'auth'];

/** Reports `api_key`, which Codex ignores. The fix renames it, to `env_key` if its value names a variable. */
const API_KEY = extendCheck(RENAMED_KEY, {
  stage: 'early',
  find: eachValue(({ file, path, value }) => {
    const isApiKey = path.length === 3 && path[0] === MODEL_PROVIDERS && /^api_?key$/i.test(String(path[2]));
    if (!isApiKey || typeof value !== 'string') return;
    const provider = path.slice(0, 2);
    const variable = variableNamedBy(value);
    const to = [...provider, variable === undefined ? EXPERIMENTAL_BEARER_TOKEN : ENV_KEY];
    const signsIn = value === '' || namesAt(file.doc.data, provider).some((key) => SIGN_INS.includes(key));
    const renaming = fixBy(file, { op: 'move', from: path, to }, { op: 'set', path: to, value: variable ?? value });
    return {
      message: `Codex ignores ${formatKey(path)}, and never sends it.`,
      remedy: `${ENV_KEY} names the variable that holds a key. ${EXPERIMENTAL_BEARER_TOKEN} takes the key itself.`,
      fixes: [signsIn ? commentOutFix(file, path) : { ...renaming, activates: to }],
      isPrivate: true,
    };
  }),
});

/** Endings that do not belong in a base URL, since Codex appends `/responses` itself. */
const ENDPOINT = /\/(responses|chat\/completions)\/*$/;

/** Matches the bare address of LM Studio or Ollama, going by their ports. Both answer only under `/v1`. */
const LOCAL_SERVER = /^http:\/\/[^/]+:(1234|11434)\/?$/;

const PROVIDER_ADDRESS = defineCheck('provider-address', ['unusable', 'ignored'], {
  stage: 'early',
  codexDoes: `Fails every request when \`${BASE_URL}\` ends in \`/responses\`, has a query, lacks the \`/v1\` of LM Studio or Ollama, or is no web address. A warning if the provider is not selected`,
  fixDoes: 'Corrects the ending, and moves a query to `query_params`',
  find: whereMerged([OPENAI_BASE_URL, `${ANY_PROVIDER}.${BASE_URL}`], (setting, { resolutions }) => {
    const { file, given, path, value: address } = setting;
    if (typeof address !== 'string' || address === '' || address.includes('$')) return;
    const [, name = DEFAULT_PROVIDER] = path;
    const impact = resolutions.some(({ effective }) => selectedProvider(effective) === name) ? 'unusable' : 'ignored';
    const fails = (cause: string, remedy: string, ...fixes: Fix[]) =>
      ({ impact, message: `Every request to ${formatKey(path)} fails: ${cause}.`, remedy, fixes }) as const;
    if (!isWebAddress(address)) return fails('it is no web address', 'Start it with https:// or http://.');

    const [, base = '', query] = /^(.*?)(?:\?(.*))?$/.exec(address) ?? [];
    const trimming: Edit = { op: 'set', path, value: base.replace(ENDPOINT, '') };
    if (query !== undefined) {
      // Move the URL's parameters to `query_params`, but do not overwrite one that is already there.
      const moves = [...query.matchAll(/([^&=]+)=?([^&]*)/g)].flatMap(([, param = '', value = '']): Edit | [] => {
        const key = [MODEL_PROVIDERS, name, 'query_params', param];
        return valueAt(given.merged, key) === undefined ? { op: 'set', path: key, value } : [];
      });
      const fixes = path.length > 1 ? [fixBy(file, trimming, ...moves)] : [];
      return fails('Codex adds /responses after its query', "Move the query to the provider's query_params.", ...fixes);
    }
    const [end] = ENDPOINT.exec(address) ?? [];
    if (end) return fails(`it ends in ${end}, and Codex adds /responses`, `Leave ${end} out.`, fixBy(file, trimming));
    if (!LOCAL_SERVER.test(address)) return;
    const message = `${formatKey(path)} has the port of LM Studio or Ollama, which answer only under /v1.`;
    const fixes = [setFix(file, path, address.replace(/\/?$/, '/v1'))];
    return { impact: 'ignored' as const, message, remedy: 'Add /v1.', fixes };
  }),
});

/** Matches the provider keys that can hold credentials. It also matches `api_key`, which is reported separately. */
const MAY_SIGN_IN = /key$|token|auth|headers|query_params|aws|credential/i;

const NO_API_KEY = defineCheck('no-api-key', 'ignored', {
  stage: 'doctor',
  codexDoes: `Sends no API key to a provider with no \`${ENV_KEY}\` or other sign-in. Only an \`https\` provider is reported`,
  find: whereMerged(ANY_PROVIDER, ({ given, path: [, name = ''], value }) => {
    const isRemote = /^https:\/\/(?!localhost|127\.|[^/]*@)[^?]*$/.test(stringAt(value, [BASE_URL]) ?? '');
    const signsIn = entriesAt(value, []).some(([key, setting]) => MAY_SIGN_IN.test(key) && setting !== false);
    if (!isRemote || signsIn || name !== selectedProvider(given.effective) || BUILT_IN_PROVIDERS.includes(name)) return;
    const remedy = `If it needs one, name the variable that holds it: ${ENV_KEY} = "MY_API_KEY".`;
    return { message: `Codex sends no API key to provider ${formatKey([name])}.`, remedy, restsOn: 'other-layers' };
  }),
});

/** Reports when this machine lacks the variable or helper program that the selected provider needs to sign in. */
const PROVIDER_NEEDS = extendCheck<Impact>(UNSET_VARIABLE, {
  find: eachLaunch((resolution, input) => {
    const name = selectedProvider(resolution.effective);
    const table = [MODEL_PROVIDERS, name];
    const title = `Provider ${formatKey([name])}`;
    const key = [...table, valueAt(resolution.merged, [...table, ENV_KEY]) === undefined ? 'auth' : ENV_KEY];
    const unset = unsetVariable(input, key, keyVariable(resolution.merged), `${title} fails on every turn`);
    const helper = programIn(title, resolution.merged, [...table, 'auth']);
    return [unset ?? [], (helper && missingProgram(input, helper)) ?? []].flat();
  }),
});

export const PROVIDERS: Subject = {
  checks: [
    API_KEY,
    RESERVED_PROVIDER,
    UNNAMED_PROVIDER,
    CHAT_WIRE_API,
    UNDEFINED_PROVIDER,
    PROVIDER_ADDRESS,
    NO_API_KEY,
    PROVIDER_NEEDS,
  ],
};
