import { defineConfig } from 'vitest/config';

// One file at a time: Wine has one user, whose home each test starts by emptying.
export default defineConfig({
  test: {
    include: ['test/windows/*.check.ts'],
    globalSetup: 'test/windows/start-wine.ts',
    fileParallelism: false,
    testTimeout: 600_000,
  },
});
