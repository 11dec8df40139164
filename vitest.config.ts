import { availableParallelism } from 'node:os';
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

/** A worker loads the source once for all its files, so a test must leave no state in a module. */
const EVERY_PROJECT = { isolate: false, testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // Many tests wait for Codex or for a time limit, so there are more workers than cores.
    maxWorkers: availableParallelism() + 2,
    projects: [
      { plugins: [keepPure], test: { ...EVERY_PROJECT, name: 'pure', include: [PURE] } },
      {
        test: {
          ...EVERY_PROJECT,
          name: 'screens',
          include: [SCREENS],
          setupFiles: 'test/screens/bundled-ink.ts',
          isolate: true,
        },
      },
      {
        test: {
          ...EVERY_PROJECT,
          name: 'built',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: [PURE, SCREENS, '**/node_modules'],
          globalSetup: ['test/support/quick-start.ts', 'test/support/reload-codex.ts'],
        },
      },
    ],
  },
});
