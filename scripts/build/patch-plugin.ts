import { basename } from 'node:path';
import type { Plugin } from 'rolldown';

interface Module {
  source: string;
  fileName: string;
  /** Writes a file beside the chunks, and returns code that reads it. */
  addFile(name: string, content: string | Uint8Array): string;
}

/** A change to a module as it is bundled. */
export interface Patch {
  /** Matches the module's path, written with forward slashes. */
  file: RegExp;
  /** The new JavaScript. It must differ from the source. */
  change(module: Module): string;
}

/** Applies the patches, and fails the build over one that finds no module or changes nothing. */
export function patchPlugin(patches: readonly Patch[]): Plugin {
  const unused = new Set(patches);
  return {
    name: 'patches',
    transform(source, path) {
      const patch = patches.find(({ file }) => file.test(path.replaceAll('\\', '/')));
      if (!patch) return;
      unused.delete(patch);
      const addFile: Module['addFile'] = (name, content) => {
        this.emitFile({ type: 'asset', fileName: name, source: content });
        return `require("node:fs").readFileSync(require("node:path").join(__filename, "../${name}"))`;
      };
      const code = patch.change({ source, fileName: basename(path), addFile });
      if (code === source) this.error(`The patch for ${patch.file} changes nothing in ${path}.`);
      return { code, map: null, moduleType: 'js' };
    },
    buildEnd(error) {
      if (error || unused.size === 0) return;
      this.error([...unused].map(({ file }) => `The patch for ${file} matches no module.`).join('\n'));
    },
  };
}
