import { each, type FieldTable } from '../field.ts';

/** The keys from before profiles were files. */
export const PROFILE_FIELDS: FieldTable = each(['profile', 'profiles'], { barred: true });
