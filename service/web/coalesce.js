/**
 * Wraps `load` so that only one run is under way at a time. Calls made during a run lead to one more run after it.
 * @param {() => Promise<unknown>} load
 */
export function coalesce(load) {
  let isRunning = false;
  let isRequested = false;
  return async () => {
    isRequested = true;
    if (isRunning) return;
    isRunning = true;
    while (isRequested) {
      isRequested = false;
      await load();
    }
    isRunning = false;
  };
}
