import { expect, test } from 'vitest';
import { maskInside, maskValue, secretsIn } from '../../src/model/secrets/mask.ts';
import { maskedLines } from '../../src/report/mask.ts';
import { formatDocument } from '../../src/toml/format.ts';
import { parseToml } from '../../src/toml/parse.ts';
import { PROPERTY_SCALE } from '../support/scale.ts';
import { harmlessForms, leaks, secretForms } from '../support/secret-forms.ts';

const SEEDS = Array.from({ length: 5 * PROPERTY_SCALE }, (_, seed) => seed);
const namesOf = (forms) => [...new Set(forms.map(({ form }) => form))];
const asText = (toml) => `${maskedLines(toml).join('\n')}\n`;

test('no form of a secret shows, in text or in data', () => {
  expect(secretForms(0).length).toBeGreaterThan(100);
  const shown = ({ toml }) => asText(toml) + formatDocument(maskValue([], parseToml(toml).data));
  expect(namesOf(SEEDS.flatMap(secretForms).filter((form) => leaks(form, shown(form))))).toEqual([]);
});

test('no harmless form is masked, in text or in data', () => {
  const isMasked = ({ toml }) => asText(toml) !== toml || secretsIn(parseToml(toml).data).length > 0;
  expect(namesOf(SEEDS.flatMap(harmlessForms).filter(isMasked))).toEqual([]);
});

test('a message keeps the key of an app, whose id looks generated', () => {
  const message = `apps.connector_${'3f'.repeat(16)}.enabled = true`;
  expect(maskInside(message)).toBe(message);
});
