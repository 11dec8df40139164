/** Multiplies the size of every property test, for an occasional long run. */
export const PROPERTY_SCALE = Number(process.env.PROPERTY_SCALE ?? 1);
