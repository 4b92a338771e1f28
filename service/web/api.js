// Calling the service. Addresses are relative, so that the page works under a proxy's prefix.

const STORED_AS = "whiteout-key";
const LONGEST_LIST = 1000; // of one request

/** A problem document, or the lack of any answer. Its message is for people. */
export class Problem extends Error {
  constructor(code, detail, status = 0, retryAfter = 0) {
    super(detail);
    Object.assign(this, { code, status, retryAfter });
  }
}

export const key = {
  value: "",
  isRemembered: false,
  load() {
    try {
      this.isRemembered = STORED_AS in localStorage;
      this.value = sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS) ?? "";
    } catch {
      // The browser keeps nothing for this site.
    }
  },
  save(value, remember) {
    Object.assign(this, { value, isRemembered: remember });
    try {
      for (const storage of [localStorage, sessionStorage]) storage.removeItem(STORED_AS);
      if (value) (remember ? localStorage : sessionStorage).setItem(STORED_AS, value);
    } catch {
      // Then it lasts until the page is left.
    }
  },
};

export const bearer = (value = key.value) => (value ? { Authorization: `Bearer ${value}` } : {});

export const jobPath = (id, rest = "") => `v1/jobs/${encodeURIComponent(id)}${rest}`;

export const batchPath = (id, rest = "") => `v1/batches/${encodeURIComponent(id)}${rest}`;

export const isBatch = ({ id }) => id.startsWith("bat_");

export const pathOf = (item, rest) => (isBatch(item) ? batchPath : jobPath)(item.id, rest);

/** Tells this page's other tabs that something was changed. */
export const otherTabs = new BroadcastChannel("whiteout");

export const isUnfinished = (job) => job.state === "queued" || job.state === "running";

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

const unreachable = () => new Problem("unreachable", "The service cannot be reached. Check that it is running.");

export async function call(path, { headers, ...options } = {}) {
  const response = await reaching(fetch(path, { cache: "no-store", headers: { ...bearer(), ...headers }, ...options }));
  if (response.ok && options.method) otherTabs.postMessage(null);
  if (response.ok) return response;
  throw problemOf(response.status, await reaching(response.text()), response.headers.get("Retry-After"));
}

export const jsonOf = (response) => reaching(response.json());

export const json = async (path, options) => jsonOf(await call(path, options));

/** The header that makes a request fail if the job has changed since it was as `job` has it. */
export const ifUnchanged = (job) => ({ "If-Match": `"${job.revision}"` });

/** The newest `wanted` items of a list. */
export async function newest(path, filters, wanted, options) {
  const [query, items] = [new URLSearchParams(filters), []];
  for (;;) {
    query.set("limit", Math.min(wanted - items.length, LONGEST_LIST));
    const { items: some, next_cursor } = await json(`${path}?${query}`, options);
    items.push(...some);
    if (!next_cursor || items.length >= wanted) return { items, hasMore: Boolean(next_cursor) };
    query.set("cursor", next_cursor);
  }
}

export const blob = (response) => reaching(response.blob());

/** Post a form. Only this older interface tells how much has been sent. */
export function post(path, form, headers, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", path);
    for (const header of Object.entries({ ...bearer(), ...headers })) request.setRequestHeader(...header);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(unreachable());
    request.onabort = () => reject(signal.reason);
    request.onload = () => {
      if (request.status < 300) resolve(request.responseText);
      else reject(problemOf(request.status, request.responseText, request.getResponseHeader("Retry-After")));
    };
    signal.onabort = () => request.abort();
    request.send(form);
  }).then(JSON.parse);
}

const reaching = (promise) =>
  promise.catch((error) => {
    throw error.name === "AbortError" ? error : unreachable();
  });

function problemOf(status, body, retryAfter) {
  let told = {};
  try {
    told = JSON.parse(body) ?? {};
  } catch {
    // A proxy's own error page.
  }
  const fallback =
    status === 413 ? "The file is larger than the service's proxy allows." : `The service answered ${status}.`;
  return new Problem(told.code ?? "bad_answer", told.detail ?? fallback, status, Number(retryAfter));
}
