import { describeEffect } from '../model/effect-words.ts';
import { type Effect, type Topic, topicOf } from '../model/effects.ts';
import { withItems } from '../model/words.ts';

/** In the order in which they are shown. */
const HEADINGS: Record<Topic, string> = {
  access: 'widens access',
  guards: 'loosens a guard',
  programs: 'adds or changes what Codex runs',
  destinations: 'changes who Codex talks to, or where it keeps data',
  instructions: 'changes what the model is told',
  others: 'changes settings that are not known to be harmless',
  unchecked: 'switches on what could not be checked',
};

/** The risks to ask about: a sentence for each topic, which starts with `cause`, with every effect under it. */
export function effectRisks(effects: readonly Effect[], cause = 'This'): string[] {
  return Object.entries(HEADINGS).flatMap(([topic, heading]) => {
    const items = effects.filter((effect) => topicOf(effect) === topic).map(describeEffect);
    return items.length > 0 ? withItems(`${cause} ${heading}:`, items, Infinity) : [];
  });
}
