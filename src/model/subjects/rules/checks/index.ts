import type { Resolution } from '../../../config/resolve.ts';
import type { SourceFile } from '../../../config/setup.ts';
import { pathsOn } from '../../../paths.ts';
import { counted } from '../../../words.ts';
import { removal } from '../edit.ts';
import { type RulesFile, requiredRules, voidsAllows } from '../files.ts';
import { isOneOff } from '../one-offs.ts';
import { type PlainRule, parseRules } from '../parse.ts';
import { overriderAmong, type Rule } from '../rule.ts';
import type { RulesFinding } from './finding.ts';
import { checkBreadth, checkOverridden, checkPattern, checkSecret } from './one-rule.ts';
import { checkSlips, checkSwallowed } from './syntax.ts';

function checkVoided(resolution: Resolution, { path }: SourceFile, rules: readonly Rule[]): RulesFinding[] {
  const allows = rules.filter(({ decision }) => decision === 'allow');
  if (allows.length === 0 || !voidsAllows(resolution)) return [];
  return [
    {
      id: 'voided-allow',
      impact: 'ignored',
      file: path,
      line: allows[0]?.line,
      message: `${counted(allows.length, 'allow rule')} in this file cannot leave the sandbox, since the access in use has a deny rule. Such a command stays inside, and fails there with no question.`,
      remedy: 'Remove the allow rules, so that Codex asks again, or choose access that hides no files.',
      restsOn: 'machine',
    },
  ];
}

function checkOneOffs({ path, text = '' }: SourceFile, oneOffs: readonly PlainRule[]): RulesFinding[] {
  if (oneOffs.length === 0) return [];
  const count = counted(oneOffs.length, 'rule');
  return [
    {
      id: 'one-off-rules',
      impact: 'advice',
      file: path,
      line: oneOffs[0]?.line,
      message: `"Don't ask again" has left ${count} here for commands that are unlikely to come again.`,
      remedy: 'They can go. Codex then asks again about those commands.',
      fix: { splices: oneOffs.map((rule) => removal(text, rule)), outcome: `That removes ${count}.` },
    },
  ];
}

function checkUnread({ source, skipped }: RulesFile): RulesFinding[] {
  const { path: file, fault } = source;
  if (skipped === 'link') {
    const guards = parseRules(source).rules.some(({ decision }) => decision !== 'allow');
    const message = 'Codex never loads a rules file that is a symbolic link.';
    const remedy = 'Put a copy there, or make the whole rules folder the link.';
    return [{ id: 'linked-rules', impact: guards ? 'unprotected' : 'ignored', file, message, remedy }];
  }
  if (fault?.isOurLimit)
    return [{ id: 'unreadable', impact: 'ignored', file, message: fault.message, remedy: fault.remedy }];
  if (fault) {
    const message = `${skipped ? 'Once the project is trusted, no' : 'No'} session will start. ${fault.message}`;
    return [{ id: 'unreadable', impact: skipped ? 'ignored' : 'fatal', file, message, remedy: fault.remedy }];
  }
  if (!skipped) return [];
  const message = 'Codex skips these rules: the project is not trusted.';
  const remedy = 'If you trust the project, `codex-setup trust` switches them on.';
  return [{ id: 'skipped-project', impact: 'advice', file, message, remedy }];
}

/** All that can be found in rules files without Codex. Only the user's own and the project's get fixes. */
export function checkRules(resolution: Resolution, files: readonly RulesFile[]): RulesFinding[] {
  const { machine, requirements } = resolution.setup;
  const loaded = files.flatMap(({ source, skipped }) => (skipped ? [] : parseRules(source).rules));
  const overriderOf = overriderAmong([...loaded, ...requiredRules(requirements)]);
  return files.flatMap((file) => {
    const { source, skipped, layer } = file;
    if (source.fault || skipped === 'link') return checkUnread(file);
    const { text = '', path } = source;
    const { rules } = parseRules(source);
    const isCodexOwn = layer === 'user' && pathsOn(machine.platform).basename(path) === 'default.rules';
    const oneOffs = new Set(isCodexOwn ? rules.filter((rule) => isOneOff(text, rule)) : []);
    const inRules = rules.flatMap((rule) => [
      checkSecret(rule) ?? [],
      checkPattern(text, rule) ?? checkOverridden(resolution, rule, overriderOf(rule)) ?? checkBreadth(rule) ?? [],
    ]);
    const findings = [
      ...checkUnread(file),
      ...checkSlips(file),
      ...checkSwallowed(source),
      ...inRules.flat(),
      ...(skipped ? [] : checkVoided(resolution, source, rules)),
      ...checkOneOffs(source, [...oneOffs]),
    ];
    return findings.map((finding) => ({
      ...finding,
      impact: skipped && finding.impact === 'unprotected' ? 'ignored' : finding.impact,
      fix: layer === 'system' ? undefined : finding.fix,
    }));
  });
}
