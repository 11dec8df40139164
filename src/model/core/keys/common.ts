import type { KeyFacts, SettingOption } from './row.ts';

export const labelled = (labels: Record<string, string>): SettingOption[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export const HARMLESS: KeyFacts = { harmless: true };

export const harmless = (description: string): KeyFacts => ({ ...HARMLESS, description });

export const OFF_IS_STRICTER: KeyFacts = { stricter: [false, true] };

export const ON_BY_DEFAULT: KeyFacts = { ...OFF_IS_STRICTER, unset: true };

export const OFF_BY_DEFAULT: KeyFacts = { ...OFF_IS_STRICTER, unset: false };

export const DENY_IS_STRICTER: KeyFacts = { stricter: ['deny', 'allow'] };

/** The values of a tool's approval mode, strictest first. Apps and MCP servers share them. */
export const TOOL_APPROVAL: KeyFacts = { stricter: ['prompt', 'writes', 'auto', 'approve'] };
