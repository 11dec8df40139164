import { expect, test } from 'vitest';
import { onFirstUse } from '../../src/start/first-use.ts';

test('a module runs once, when its first export is read', () => {
  let runs = 0;
  const exported = onFirstUse((exports) => Object.assign(exports, { answer: ++runs }));
  // The bundler wraps a default import so, before anything is read.
  const wrapped = Object.create(Object.getPrototypeOf(exported));
  expect(runs).toBe(0);
  expect([exported.answer, exported.absent, wrapped.answer, runs]).toEqual([1, undefined, 1, 1]);
});
