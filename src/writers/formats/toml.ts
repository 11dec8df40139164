import { assertParsed, type ConfigFile } from '../../model/config/setup.ts';
import { Failure } from '../../model/failure.ts';
import { editToml } from '../../toml/editor.ts';
import { type Edit, EditError } from '../../toml/edits.ts';
import { TomlError } from '../../toml/parse.ts';

/** The file with these edits made. They are spliced together, so that a bulk change parses once. */
export function spliceToml(file: ConfigFile, edits: readonly Edit[]): ConfigFile {
  try {
    const doc = editToml(assertParsed(file).doc, edits);
    return doc.text === file.doc.text ? file : { path: file.path, text: doc.text, doc };
  } catch (error) {
    if (!(error instanceof EditError || error instanceof TomlError)) throw error;
    throw new Failure(`Cannot make that change: ${error.message}`, 'Nothing was written.', { file: file.path });
  }
}
