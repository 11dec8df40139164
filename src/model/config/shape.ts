/** What Codex accepts at one place in its config. */
export type Shape =
  | { type: 'string'; values?: string[] }
  /** A string that Codex resolves against the folder of the file that holds it. */
  | { type: 'path' }
  | { type: 'boolean' }
  | { type: 'integer'; min?: number; max?: number }
  /** An integer or a float. */
  | { type: 'number' }
  | { type: 'array'; items: Shape }
  | TableShape
  | { type: 'either'; options: Shape[] }
  /** Codex takes any value here, or does not say what it takes. */
  | { type: 'any' };

export interface TableShape {
  type: 'table';
  keys?: Record<string, Shape>;
  /** The shape under names that the user picks, such as those of MCP servers. */
  rest?: Shape;
  /** An unknown key here is ignored only when its value has this shape; any other value stops Codex. */
  ignored?: Shape;
  required?: string[];
  /** An unknown key here stops Codex, where elsewhere it is ignored. */
  closed?: boolean;
}
