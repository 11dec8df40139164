import { defineConfig } from 'vitest/config';

// Apart from the other tests: these need real toolchains, and take minutes.
export default defineConfig({
  test: { include: ['test/toolchains/*.check.ts'], testTimeout: 300_000, reporters: 'verbose' },
});
