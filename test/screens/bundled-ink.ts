import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';
import { bundle } from '../../scripts/build/bundle.ts';
import { PATCHES } from '../../scripts/build/patches.ts';

// Runs before each test file of this folder, so that it gets Ink and React as they ship: patched and minified.

const folder = mkdtempSync(join(tmpdir(), 'codex-setup-screens-'));
afterAll(() => rmSync(folder, { recursive: true }));
await bundle('test/screens/libraries.ts', folder, PATCHES);
process.env.CODEX_SETUP_CACHE = 'off';
const bundled = createRequire(import.meta.url)(join(folder, 'cli.js'));
await bundled.layoutEngineLoaded;

vi.doMock('chalk', () => ({ default: bundled.chalk }));
vi.doMock('ink', () => bundled.ink);
vi.doMock('ink-testing-library', () => bundled.testingLibrary);
vi.doMock('react', () => bundled.react);
// Vitest compiles JSX for development, which the bundled React leaves out.
vi.doMock('react/jsx-dev-runtime', () => ({ ...bundled.jsxRuntime, jsxDEV: bundled.jsxRuntime.jsx }));
