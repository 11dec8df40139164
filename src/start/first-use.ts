/**
 * A module's exports, which `fill` provides when the first one is read. Built code reads an import only where it uses
 * it, so a command pays nothing for what it imports and does not call.
 */
export function onFirstUse(fill: (exports: object) => void): object {
  const trap = new Proxy(
    {},
    {
      get(_, name): unknown {
        if (Object.getPrototypeOf(exports) === trap) {
          // From here on it is a plain object, and as fast as one.
          Object.setPrototypeOf(exports, Object.prototype);
          fill(exports);
        }
        return Reflect.get(exports, name);
      },
    },
  );
  const exports: object = Object.create(trap);
  return exports;
}
