// The service's states and codes in plain words. A code that is not known here is shown as it is.

export const count = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

export const spelt = (code) => code.replaceAll("_", " ");

export const listed = (parts) => new Intl.ListFormat("en-GB").format(parts.filter(Boolean));

export const sentences = (...parts) => parts.filter(Boolean).join(" ");

export const tableName = (id) => `Table ${id.replace(/^t/, "")}`;

/** Rounded down, so that 100% is all of it. */
export const percent = (share) => `${Math.floor(share * 1000 + 1e-6) / 10}%`;

export const STATUSES = {
  clean: ["Clean", "good"],
  recovered: ["Recovered", "good"],
  partial: ["Partial", "doubt"],
  failed: ["Failed", "bad"],
  waiting: ["Not read yet", "idle"],
  cancelled: ["Not read", "idle"],
};

/** A label and its tone. */
export function standing(job) {
  if (job.waiting) return ["Waiting", "doubt"];
  if (job.state === "queued") return ["Queued", "idle"];
  if (job.state === "running") return ["Reading", "busy"];
  if (job.state === "cancelled") return ["Cancelled", "idle"];
  if (job.review?.approved_at) return ["Approved", "good"];
  if (isLocked(job)) return ["Locked", "doubt"];
  if (job.state === "failed") return STATUSES.failed;
  return job.review?.needed ? ["Needs review", "doubt"] : STATUSES[job.result_status];
}

export const isLocked = (job) => Boolean(job.error?.code.startsWith("password_"));

/** Says so when the job has only some of its file's pages, or has read only some of its own. */
export function extent({ state, file, progress: { pages_done: done, pages_total: total } }) {
  if (!total) return "";
  const chosen = total < file.page_count ? `${total} of ${count(file.page_count, "page")}` : count(total, "page");
  if (state === "queued" || done === total) return chosen;
  return total < file.page_count ? `${chosen}, ${done} read` : `${done} of ${chosen} read`;
}

/** A file's folder, which may be empty, and its own name. */
export const splitPath = (name) => name.match(/^(.*[\\/](?=.))?(.*)$/s).slice(1).map((part) => part ?? "");

export const sizeOf = (batch) => Object.values(batch.counts).reduce((sum, jobs) => sum + jobs);

/** This page leaves a zip's or a folder's name in the batch's metadata. */
export function batchName(batch) {
  if (typeof batch.metadata?.title === "string" && batch.metadata.title) return batch.metadata.title;
  if (!batch.first_file) return "An empty batch";
  return splitPath(batch.first_file)[1] + (sizeOf(batch) > 1 ? ` and ${sizeOf(batch) - 1} more` : "");
}

export function batchStanding(batch) {
  if (batch.state !== "done") return standing(batch);
  if (batch.counts.failed && batch.counts.failed === sizeOf(batch)) return STATUSES.failed;
  return batch.needs_review ? ["Needs review", "doubt"] : ["Done", "good"];
}

/** Each job is counted once. Failed and cancelled ones need review too, and are counted as what they are. */
export function tally(batch) {
  const { queued, running, done, failed, cancelled } = batch.counts;
  const doubtful = Math.max(0, Math.min(done, batch.needs_review - failed - cancelled));
  const parts = { "to read": queued + running, done: done - doubtful, "to review": doubtful, failed, cancelled };
  const told = Object.entries(parts).filter(([, jobs]) => jobs);
  return [count(sizeOf(batch), "file"), ...told.map(([what, jobs]) => `${jobs} ${what}`)].join(" · ");
}

const REASONS = {
  not_read: "The retries ended without this writing.",
  budget: "The page's tokens or time ran out before this was read.",
  model_error: "The model could not be reached, or kept failing.",
  illegible: "Neither the text layer nor OCR could read this.",
  disputed: "A number here differs from a second reading of the page.",
};
export const reason = (code) => REASONS[code] ?? `This was not read (${spelt(code)}).`;

const SOURCES = { model: "Read by the model", text_layer: "From the PDF's text layer", ocr: "Read by OCR" };

/** Of a cell or a passage. */
export function source({ source, confidence }) {
  const sureness = confidence == null ? "" : `, with ${percent(confidence)} confidence`;
  return source in SOURCES ? `${SOURCES[source]}${sureness}.` : "";
}

export function dispute({ other_text }) {
  const other = other_text == null ? "differs" : other_text ? `has “${other_text}”` : "has nothing here";
  return `Disputed: a second reading ${other}. Check it by eye.`;
}

export function provenance(cell) {
  if (cell.check === "disputed") return source(cell);
  if (cell.check === "corrected") return `Corrected from the PDF's text layer. The model wrote “${cell.model_text}”.`;
  if (!cell.text) return "Blank on the page.";
  if (cell.check === "confirmed") return `${source(cell)} A second reading agrees.`;
  return cell.source === "model" ? "Read by the model, and not checked." : source(cell);
}

const STRATEGIES = {
  page: "the whole page",
  mask: "the whited-out page",
  crop: "crops of what was left",
  strips: "strips of what was left",
  lines: "the leftover words alone",
};
export const strategy = (code) => STRATEGIES[code] ?? spelt(code);

const OUTCOMES = {
  complete: ["answered", "good"],
  loop: ["looped", "bad"],
  truncated: ["cut short", "doubt"],
  timeout: ["out of time", "doubt"],
  error: ["failed", "bad"],
};
export const outcome = (code) => OUTCOMES[code] ?? [spelt(code), "idle"];

const PROBLEMS = {
  key_needed: "This service needs an API key.",
  has_corrections: "Reading again would discard the corrections that were made.",
  password_needed: "The file is locked. Give its password.",
  password_wrong: "That password does not open the file.",
};
/** The service's own sentence, unless that is written for a program. */
export const trouble = (problem) =>
  PROBLEMS[problem.code] ?? (problem.detail ?? problem.message).replace(/`(\w+)`/g, "“$1”");

export function when(moment) {
  const date = new Date(moment);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}
