import picocolors from 'picocolors';

/** Always on, since the caller decides whether to use colour. */
export const COLOURS = picocolors.createColors(true);
