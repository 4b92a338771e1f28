// Loading something again and again.

/** However often the function that this gives is called, one `load` runs at a time, and one starts after each call. */
export function oneAtATime(load) {
  let [isLoading, isDue] = [false, false];
  return async () => {
    isDue = true;
    if (isLoading) return;
    isLoading = true;
    while (isDue) {
      isDue = false;
      await load();
    }
    isLoading = false;
  };
}
