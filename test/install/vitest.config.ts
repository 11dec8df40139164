import { defineConfig } from 'vitest/config';

// Apart from the other tests: packing rebuilds `dist` under them, and installing needs the registry.
export default defineConfig({ test: { include: ['test/install/*.check.ts'], testTimeout: 600_000 } });
