import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import { namesAt, stringAt } from '../../../toml/values.ts';
import { type Check, defineCheck, eachFile, extendCheck, whereMerged, whereWritten } from '../../core/checks/check.ts';
import { BAD_VALUE, HALF_MEASURE } from '../../core/checks/common.ts';
import { fixBy, giveUpFix } from '../../core/checks/fixes.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { withoutTrust } from '../../core/config/trust.ts';
import { VARIABLES_TABLE } from '../../core/keys/environment.ts';
import { BEARER_TOKEN_ENV_VAR, ENV_VARS } from '../../core/keys/mcp.ts';
import { LOG_DIR, SQLITE_HOME } from '../../core/keys/privacy.ts';
import { LEGACY_PROFILES_KEY } from '../../core/keys/profiles.ts';
import { ENV_KEY } from '../../core/keys/providers.ts';
import { pathsOn, shortPath } from '../../core/machine.ts';
import { keysAt } from '../../core/schema.ts';
import { isRealSecret, secretsIn } from '../../core/secrets/mask.ts';
import type { Subject } from '../../core/subject.ts';
import type { FileStart } from '../instructions/index.ts';

const UNWRITABLE_FOLDER = defineCheck('unwritable-folder', 'fatal', {
  codexDoes: `Stops when it cannot make \`${LOG_DIR}\` or \`${SQLITE_HOME}\``,
  find: whereMerged([LOG_DIR, SQLITE_HOME], ({ path, value }, { setup, host }) => {
    if (typeof value !== 'string' || host.canWriteIn(value)) return;
    const message = `${path} names ${shortPath(setup.machine, value)}, where it cannot write.`;
    return { message, remedy: 'Name a folder that you can write to, or remove the setting.', restsOn: 'machine' };
  }),
});

const LITERAL_SECRET = defineCheck('literal-secret', 'ignored', {
  stage: 'late',
  codexDoes: 'Uses a token that sits in a project or a git checkout',
  find: eachFile(({ file }, { setup, host }) => {
    const { [LEGACY_PROFILES_KEY]: _, ...settings } = withoutTrust(file.doc.data);
    if (Object.keys(settings).length === 0) return [];
    const isProject = isProjectFile(setup, file.path);
    const folder = pathsOn(setup.machine.platform).dirname(host.realPath(file.path) ?? file.path);
    if (!isProject && !host.checkoutOf(folder)) return [];
    const where = isProject ? 'a file of the project' : 'a file inside a git checkout';
    const remedy = `Keep it in a variable, named by ${ENV_VARS}, ${BEARER_TOKEN_ENV_VAR} or ${ENV_KEY}.\nIf it was committed, revoke it.`;
    const secrets = secretsIn(settings).filter(isRealSecret);
    return secrets.map(({ path }) => ({ path, message: `${formatKey(path)} holds a secret, in ${where}.`, remedy }));
  }),
});

const NO_HISTORY = extendCheck(HALF_MEASURE, {
  find: whereMerged('history.persistence', ({ value }) => {
    const message = 'With no history, Codex still writes each transcript to sessions/.';
    return value === 'none' ? { message, remedy: '`codex exec --ephemeral` writes none.' } : undefined;
  }),
});

const NO_TELEMETRY = extendCheck(HALF_MEASURE, {
  find: whereMerged(`${VARIABLES_TABLE.join('.')}.CODEX_NO_TELEMETRY`, () => ({
    message: 'Codex does not read CODEX_NO_TELEMETRY.',
    remedy: 'Set analytics.enabled = false.',
  })),
});

/** Reports `exporter = "otlp-http"`, which some guides show. Codex needs a table, `[otel.exporter.otlp-http]`. */
const NAMED_EXPORTER = extendCheck(BAD_VALUE, {
  stage: 'early',
  find: whereWritten('otel.exporter', ({ file, path, value }, { setup }) => {
    if ((value !== 'otlp-http' && value !== 'otlp-grpc') || isProjectFile(setup, file.path)) return;
    const beside = namesAt(file.doc.data, ['otel']).filter((key) => keysAt([...path, value]).includes(key));
    const moves = beside.map((key): Edit => ({ op: 'move', from: ['otel', key], to: [...path, value, key] }));

    const converting = { ...fixBy(file, { op: 'commentOut', path }, ...moves), activates: path };
    const fixes = [...(beside.includes('endpoint') ? [converting] : []), giveUpFix(file, path)];
    const remedy = `Write it as a table, [otel.exporter.${value}], with an endpoint in it.`;
    return { message: `otel.exporter cannot be "${value}".`, remedy, fixes };
  }),
});

const DAMAGED_DATABASE = defineCheck('damaged-database', 'ignored', {
  codexDoes: 'Exits at a damaged state database in 0.134.0. In 0.177.4, sets it aside and builds a new one',
});

/** Matches an empty file or an intact database: SQLite's header of 100 bytes, then the type of its first page. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the header is binary.
const SOUND_START = /^$|^SQLite format 3\0.{84}[\x05\r]/s;

/** Builds the check for a damaged state database. The caller passes `read`, which reads a file's first bytes. */
export const checkDatabases = (read: (path: string, count: number) => FileStart | undefined): Check =>
  extendCheck(DAMAGED_DATABASE, {
    find({ setup: { machine, computer }, here, host }) {
      const folder = stringAt(here.effective, [SQLITE_HOME]) ?? (computer?.env.CODEX_SQLITE_HOME || machine.codexHome);
      const message = 'This database is damaged. An older Codex exits at it, and a recent one builds it anew.';
      const remedy = `Close Codex, and move the file away. On a network drive, set ${SQLITE_HOME} to a local folder.`;
      return host.namesIn(folder).flatMap((name) => {
        const file = pathsOn(machine.platform).join(folder, name);
        const start = /^state_\d+\.sqlite$/.test(name) && read(file, 101)?.start;
        return start && !SOUND_START.test(String.fromCharCode(...start)) ? { file, message, remedy } : [];
      });
    },
  });

export const PRIVACY: Subject = {
  checks: [UNWRITABLE_FOLDER, NO_HISTORY, NO_TELEMETRY, NAMED_EXPORTER, LITERAL_SECRET, DAMAGED_DATABASE],
};
