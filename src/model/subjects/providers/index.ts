import type { Subject } from '../../core/subject.ts';
import { PROVIDER_CHECKS } from './checks.ts';

export * from './choice.ts';
export { BUILT_IN_PROVIDERS, PROVIDER_PRESETS, presetOf, providerName, selectedProvider } from './presets.ts';
export * from './questions.ts';

export const PROVIDERS: Subject = { checks: PROVIDER_CHECKS };
