import type { Subject } from '../../core/subject.ts';
import { MCP_CHECKS } from './checks.ts';
import { compareServers, oldTransportEdits, SERVER_WORDS } from './servers.ts';
import { LOADING_CHECKS } from './transport-checks.ts';

export { MCP_APPROVAL } from './checks.ts';
export { MCP_SERVERS_ITEM } from './form.ts';
export * from './json/index.ts';
export { readLooseJson } from './json/loose-json.ts';
export { askPasted } from './paste.ts';
export * from './servers.ts';
export * from './trial.ts';

export const MCP: Subject = {
  checks: [...LOADING_CHECKS, ...MCP_CHECKS],
  comparisons: [compareServers],
  effectWords: SERVER_WORDS,
  mergeEdits: oldTransportEdits,
};
