import { Layout } from '../layout/layout.ts';
import { setValue } from '../layout/replace.ts';
import { printSyntax, toSyntax } from '../layout/syntax.ts';
import { newTable, type TomlTable, type TomlValue } from '../values.ts';

/** A value as one line of TOML. Text with backslashes goes in single quotes where possible. */
export function formatValue(value: TomlValue): string {
  return printSyntax(toSyntax(value));
}

/** Formats data as a whole new file, in the layout that the editor uses for new keys and tables. */
export function formatDocument(table: TomlTable): string {
  const layout = new Layout();
  setValue(layout, newTable(), [], table, {});
  return layout.print();
}
