const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/** Delays signals such as Ctrl-C until `use` has finished. A signal aborts `interrupted`, so `use` can stop early. */
export async function deferringSignals<Result>(use: (interrupted: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const note = (signal: NodeJS.Signals): void => controller.abort(signal);
  const usual = SIGNALS.flatMap((signal) => process.listeners(signal).map((listener) => [signal, listener] as const));
  for (const signal of SIGNALS) process.on(signal, note);
  for (const [signal, listener] of usual) process.off(signal, listener);
  try {
    return await use(controller.signal);
  } finally {
    for (const [signal, listener] of usual) process.on(signal, listener);
    for (const signal of SIGNALS) process.off(signal, note);
    const { aborted, reason } = controller.signal;
    if (aborted) process.emit(reason, reason);
  }
}
