import { ownFiles } from '../setup.ts';
import type { Check } from './finding.ts';

export const checkSyntax: Check = ({ setup, resolutions }) =>
  ownFiles(setup).flatMap((file) => {
    const isLoaded = resolutions.some(({ layers }) => layers.some((layer) => layer.file === file && !layer.skipped));
    return file.fault ? { id: 'syntax', impact: isLoaded ? 'fatal' : 'ignored', file: file.path, ...file.fault } : [];
  });
