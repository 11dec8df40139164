import { isTypeError, type ScratchCodex } from './codex.ts';
import { EXAMPLES } from './hints.ts';
import type { Vocabulary } from './names.ts';
import { isTable, MADE_UP, type Table, type Value } from './values.ts';

/** One position in the config, where values can be tried on Codex. */
export class SchemaPlace {
  constructor(
    readonly codex: ScratchCodex,
    readonly vocabulary: Vocabulary,
    /** Dotted, with `*` for a name that the user picks and `[]` for an array's item. */
    readonly path: string = '',
    readonly configWith: (value: Value) => Table = (value) => value as Table,
    readonly examples: Value[] = [],
  ) {}

  complaint(value: Value): string {
    return this.codex.complaint(this.configWith(value));
  }

  accepts(value: Value): boolean {
    return !isTypeError(this.complaint(value));
  }

  /** `companions` are the sibling keys without which Codex would refuse the table. */
  key(name: string, companions: Table = {}): SchemaPlace {
    const inherited = this.examples.filter(isTable).flatMap((example) => {
      const value = example[name];
      return value === undefined ? [] : [value];
    });
    return this.child(name === MADE_UP ? '*' : name, (value) => ({ ...companions, [name]: value }), inherited);
  }

  item(): SchemaPlace {
    return this.child('[]', (value) => [value], this.examples.filter(Array.isArray).flat());
  }

  private child(step: string, wrap: (value: Value) => Value, inherited: Value[]): SchemaPlace {
    const path = this.path ? `${this.path}.${step}` : step;
    const examples = [...inherited, ...(EXAMPLES[path] ?? [])];
    return new SchemaPlace(this.codex, this.vocabulary, path, (value) => this.configWith(wrap(value)), examples);
  }
}
