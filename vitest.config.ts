import { defineConfig, type Plugin } from 'vitest/config';

/** These need only Node: no Codex, no build and no shell. */
const PURE = 'test/{model,report,toml,writers}/**/*.test.{ts,tsx}';
const SCREENS = 'test/screens/**/*.test.{ts,tsx}';

/** Fails a test in the wrong folder even on a machine that has all it needs. */
const keepPure: Plugin = {
  name: 'keep-pure',
  enforce: 'pre',
  resolveId(source, importer) {
    if (!/\/support\/(codex|oracle|terminal|world)\.ts$/.test(source)) return;
    this.error(
      `${importer} is part of a pure test, so it cannot import ${source}. ` +
        'Move the test to test/e2e, or take PROPERTY_SCALE from test/support/scale.ts.',
    );
  },
};

export default defineConfig({
  test: {
    // Most tests wait for Codex, so no core has to be kept free.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, plugins: [keepPure], test: { name: 'pure', include: [PURE] } },
      { extends: true, test: { name: 'screens', include: [SCREENS], setupFiles: 'test/screens/bundled-ink.ts' } },
      {
        extends: true,
        test: { name: 'built', include: ['test/**/*.test.{ts,tsx}'], exclude: [PURE, SCREENS, '**/node_modules'] },
      },
    ],
  },
});
