import type { Catalog } from '../catalog.ts';
import type { Review } from '../review.ts';
import type { Unchecked } from '../verdict.ts';
import type { Answers } from './answers.ts';
import type { Checkup } from './context.ts';

/** The effects that a wizard needs, which the command supplies. */
export interface Services {
  catalog(): Promise<Catalog | Unchecked>;
  checkup(): Promise<Checkup>;
  review(answers: Answers): Promise<Review>;
}
