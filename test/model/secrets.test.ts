import { expect, test } from 'vitest';
import { maskInside, maskValue, secretsIn } from '../../src/model/core/secrets/mask.ts';
import { maskedLines } from '../../src/report/mask.ts';
import { parseToml } from '../../src/toml/parse.ts';
import { formatDocument } from '../../src/toml/write/format.ts';
import { PROPERTY_SCALE } from '../support/scale.ts';
import { harmlessForms, leaks, secretForms } from '../support/secret-forms.ts';

const SEEDS = Array.from({ length: 5 * PROPERTY_SCALE }, (_, seed) => seed);
const asText = (toml) => `${maskedLines(toml).join('\n')}\n`;

/** A generator makes a word now and then, so a long run may miss 1 in 5,000. */
function expectNone(forms, isWrong) {
  const wrong = forms.filter(isWrong).map(({ toml }) => toml);
  expect(wrong.slice(Math.floor(forms.length / 5000))).toEqual([]);
}

test('no form of a secret shows, in text or in data', () => {
  expect(secretForms(0).length).toBeGreaterThan(100);
  const shown = ({ toml }) => asText(toml) + formatDocument(maskValue([], parseToml(toml).data));
  expectNone(SEEDS.flatMap(secretForms), (form) => leaks(form, shown(form)));
});

test('no harmless form is masked, in text or in data', () => {
  const isMasked = ({ toml }) => asText(toml) !== toml || secretsIn(parseToml(toml).data).length > 0;
  expectNone(SEEDS.flatMap(harmlessForms), isMasked);
});

test('a message keeps the key of an app, whose id looks generated', () => {
  const message = `apps.connector_${'3f'.repeat(16)}.enabled = true`;
  expect(maskInside(message)).toBe(message);
});

test("a webhook's path loses its token, and a folder with a generated name stays", () => {
  const masked = (value) => maskValue(['mcp_servers', 'a', 'env', 'TARGET'], value);
  expect(masked('hooks/my-team/q7Zx2LmV9tRb4KwPHs8dN3vY')).toBe('hooks/my-team/********');
  for (const path of ['/nix/store/9bq4zx7m2kw8dn3vyc6jfg1ue5hs0lrp/bin', '/opt/ModelContextProtocolServer/bin'])
    expect(masked(path)).toBe(path);
});

test.each([
  ['docs', ['Bearer', 'a1b2'], ['Bearer', '********']],
  ['docs', ['login', 'ann', 'hunter22'], ['login', 'ann', '********']],
  ['docs', ['--pin', '4711'], ['--pin', '********']],
  ['docs', ['X-Token', 'abc'], ['X-Token', '********']],
  ['password', ['hunter22'], ['********']],
  ['docs', ['run', 'hunter22'], ['run', 'hunter22']],
])('a short word is judged by the words before it: server %s with %j', (server, args, masked) => {
  expect(maskValue(['mcp_servers', server, 'args'], args)).toEqual(masked);
});
