export { findToolchains, hostsIn, namesOfProgram, tablePaths } from './find.ts';
export {
  CACHES_VARIABLE,
  COLOR_VARIABLE,
  HOSTS_VARIABLES,
  hasCaches,
  isStartUpPath,
  NETWORK_VARIABLE,
  OWN_PREFIX,
  startUpTexts,
  startUpVariables,
  usesStartUpFile,
} from './start-up.ts';
export { TOOLCHAINS } from './table.ts';
export {
  cacheKeysIn,
  cacheVariableKeys,
  isOldCaches,
  oldCacheGrants,
  oldCacheKeys,
  oldStateGuards,
  windowsVariables,
} from './variables.ts';
