import picocolors from 'picocolors';

/** These functions always add colour codes. The caller decides whether to use them. */
export const COLOURS = picocolors.createColors(true);
