import { type Effect, type Topic, topicOf } from '../model/core/config/effect.ts';
import { launchCommand, type Machine, shortPath, shortPlace } from '../model/core/machine.ts';
import { counted, listOf, withItems } from '../model/core/words.ts';
import { describeEffect } from '../model/engine/effects.ts';
import type { Risk, TrustChange } from '../model/engine/review.ts';
import { NOT_KNOWN_HARMLESS, quotedWords } from '../model/subjects/rules/index.ts';
import { formatKey } from '../toml/keys.ts';
import { type Line, warn } from './line.ts';
import { nameRule } from './rules.ts';

/** Headings that group the effects of a change, in display order. Each completes the sentence "This …". */
const HEADINGS: Record<Topic, string> = {
  access: 'widens access',
  guards: 'loosens a guard',
  programs: 'adds or changes what Codex runs',
  destinations: 'changes who Codex talks to, or where it keeps data',
  instructions: 'changes what the model is told',
  others: 'changes settings that are not known to be harmless',
  unchecked: 'switches on what could not be checked',
};

const TRUST_VERBS = { trust: 'Trusting', untrust: 'Untrusting', forget: 'Forgetting' };

/** Groups effects into one risk for each topic. */
export function effectRisks(all: readonly Effect[], trust?: TrustChange): Risk[] {
  return (Object.keys(HEADINGS) as Topic[]).flatMap((topic) => {
    const effects = all.filter((effect) => topicOf(effect) === topic);
    return effects.length > 0 ? { kind: 'effects', topic, effects, trust } : [];
  });
}

/** Describes a risk in one sentence. Any list of details follows, with one item on each line. */
export function describeRisk(risk: Risk, machine: Machine): string {
  const short = (path: string): string => shortPath(machine, path);
  switch (risk.kind) {
    case 'effects': {
      const cause = risk.trust ? `${TRUST_VERBS[risk.trust.action]} ${short(risk.trust.folder)}` : 'This';
      return withItems(`${cause} ${HEADINGS[risk.topic]}:`, risk.effects.map(describeEffect), Infinity);
    }
    case 'readable-again': {
      const launch = risk.inProject ? 'In this project, `codex`' : `\`${launchCommand(risk.profile)}\``;
      return `${launch} would no longer keep commands from reading ${listOf(risk.paths)}.`;
    }
    case 'unchecked':
      return `The new values could not be checked: ${risk.reason}.`;
    case 'linked-file':
      return `The project's file is a link to ${short(risk.file)}, which would be changed.`;
    case 'unread-instructions':
      return `Codex would no longer read ${short(risk.file)}.`;
    case 'broken-rules':
      return `${shortPlace(machine, risk.place)} is broken, so Codex drops every rule, yours too: ${risk.cause}`;
    case 'wide-allow':
      return `${quotedWords(risk.words)} ${NOT_KNOWN_HARMLESS}. Codex would not ask. A build or a test seldom needs that: \`codex-setup prove --fix\` can give the sandbox what it lacks.`;
    case 'replaced-rule':
      return `This replaces ${nameRule(risk.rule, machine)}.`;
    case 'secret-in-rule':
      return 'The rule would hold a secret in plain text. End it before that word: it matches whatever follows.';
    case 'repairs':
    case 'comments-out': {
      const [does, noun] = risk.kind === 'repairs' ? ['repairs', 'finding'] : ['only comments out', 'setting'];
      const items = risk.faults.map((fault) => `${shortPlace(machine, fault)}  ${fault.message}`);
      return withItems(`This ${does} ${counted(items.length, noun)}:`, items);
    }
    case 'removed-table':
      return `This removes the whole of ${formatKey(risk.key)}: ${counted(risk.settings, 'setting')}.`;
    case 'deleted-profile':
      return `This deletes the profile. \`${launchCommand(risk.name)}\` will then run with the base config, silently.`;
    case 'replaced-servers':
      return withItems('This replaces your MCP servers:', risk.names);
    case 'imported-rules':
      return withItems('This takes rules from:', risk.files.map(short));
    case 'trusted-repositories':
      return `This trusts ${counted(risk.folders.length, 'repository', 'repositories')}.`;
    case 'pruned-entries':
      return `This removes ${counted(risk.folders.length, 'entry', 'entries')} for folders that no longer exist.`;
    case 'caveat':
      return risk.text;
  }
}

export function riskLines(sentences: readonly string[]): Line[] {
  return sentences.flatMap((sentence) =>
    sentence.split('\n').map((line, index): Line => [index === 0 ? warn('! ') : '  • ', line]),
  );
}
