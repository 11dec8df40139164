/** Caches the last result of `work` for each first argument. Calls `work` again if the other arguments have changed. */
export function memoize<Key extends object, Rest extends unknown[], Result>(
  work: (key: Key, ...rest: Rest) => Result,
): (key: Key, ...rest: Rest) => Result {
  const known = new WeakMap<Key, { rest: Rest; result: Result }>();
  return (key, ...rest) => {
    const last = known.get(key);
    if (last?.rest.every((argument, index) => argument === rest[index])) return last.result;
    const result = work(key, ...rest);
    known.set(key, { rest, result });
    return result;
  };
}

export function memoizeByText<Result>(work: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  return (text) => {
    const result = known.get(text) ?? work(text);
    known.set(text, result);
    return result;
  };
}
