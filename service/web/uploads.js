// Sending files, one after another. A refused file stops no other.

import { json, pause, post } from "./api.js";
import { button, byId, fill, h } from "./dom.js";
import { askForKey } from "./key.js";
import { tell } from "./tray.js";
import { count } from "./words.js";

const FULL_QUEUE_SECONDS = 10; // unless the service says how long

export class Uploads {
  #waiting = [];
  #sending = null; // an AbortController, while files are on their way
  #refusals = new Map();
  #label = h("strong");
  #note = h("p", { class: "quiet" });
  #bar = h("progress", { "aria-label": "Sent" });
  #card = h(
    "div",
    { class: "card" },
    h(
      "div",
      { class: "row" },
      this.#label,
      button("Stop", () => this.#stop()),
    ),
    this.#bar,
    this.#note,
  );

  /** `onJob(job, isFirst)` hears of each job that starts, and whether it is the first of its drop. */
  constructor(onJob) {
    this.onJob = onJob;
    addEventListener("beforeunload", (event) => this.#sending && event.preventDefault());
  }

  add(files, fields) {
    this.#queue(files.map((file) => ({ file, fields, once: token() })));
  }

  #queue(uploads) {
    const drop = { started: 0 };
    for (const upload of uploads) this.#waiting.push({ ...upload, drop });
    if (uploads.length && !this.#sending) this.#sendAll();
  }

  #stop() {
    this.#waiting = [];
    this.#sending.abort();
    this.#card.remove();
  }

  async #sendAll() {
    while (this.#waiting.length) {
      const upload = this.#waiting.shift();
      this.#sending = new AbortController();
      if (!this.#card.isConnected) byId("tray").append(this.#card);
      try {
        const job = await this.#sendPatiently(upload, this.#sending.signal);
        if (job) this.onJob(job, !upload.drop.started++);
      } catch (error) {
        const alike = error.status === 401 ? this.#waiting.splice(0) : [];
        if (error.name !== "AbortError") for (const each of [upload, ...alike]) this.#refused(each, error);
      }
    }
    this.#sending = null;
    this.#card.remove();
  }

  async #sendPatiently(upload, signal) {
    for (;;) {
      signal.throwIfAborted();
      fill(this.#label, `Sending ${upload.file.name}`);
      fill(this.#note, this.#waiting.length > 0 && `${count(this.#waiting.length, "more file")} to go`);
      this.#bar.value = 0;
      try {
        return await this.#send(upload, signal);
      } catch (error) {
        if (error.code === "queue_full") {
          fill(this.#note, "The service's queue is full. Waiting for room.");
          await pause(error.retryAfter || FULL_QUEUE_SECONDS);
        } else if (error.status !== 401 || !(await askForKey())) throw error;
      }
    }
  }

  /** Gives the file's job, or one of those that a zip became. */
  async #send({ file, fields, once }, signal) {
    const isZip = /\.zip$/i.test(file.name);
    const form = new FormData();
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    form.append(isZip ? "files" : "file", file);
    await checkReadable(form);
    const onProgress = (share) => (this.#bar.value = share);
    const made = await post(isZip ? "v1/batches" : "v1/jobs", form, { "Idempotency-Key": once }, onProgress, signal);
    return isZip ? (await json(`v1/jobs?limit=1&batch_id=${made.id}`)).items[0] : made;
  }

  /** Files that are refused for one cause share a message, and one password is tried on them all. */
  #refused(upload, problem) {
    let refusal = this.#refusals.get(problem.message);
    if (!refusal?.card.isConnected) {
      const again = (fields) => {
        refusal.card.remove();
        this.#queue(refusal.uploads.map((each) => ({ ...each, fields: { ...each.fields, ...fields } })));
      };
      refusal = { uploads: [], card: tell("", problem, remedy(problem, again)) };
      this.#refusals.set(problem.message, refusal);
      refusal.card.querySelector("input")?.focus();
    }
    refusal.uploads.push(upload);
    const names = refusal.uploads.map(({ file }) => file.name);
    const title = fill(
      refusal.card.querySelector("strong"),
      names[0],
      names.length > 1 && ` and ${names.length - 1} more`,
    );
    title.title = names.join("\n");
  }
}

function remedy(problem, again) {
  if (problem.code?.startsWith("password_")) {
    const field = h("input", {
      type: "password",
      required: true,
      autocomplete: "new-password",
      "aria-label": "The file's password",
    });
    const onsubmit = (event) => {
      event.preventDefault();
      again({ password: field.value });
    };
    return h("form", { class: "row", onsubmit }, field, h("button", { class: "primary" }, "Unlock"));
  }
  return (
    (problem.status === 0 || problem.status === 401 || problem.status >= 500) && button("Send again", () => again({}))
  );
}

/** A file that has changed since it was chosen cannot be sent, and the browser would blame the network. */
async function checkReadable(form) {
  for (const file of [...form.values()].filter((value) => value instanceof File)) {
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(`${file.name} has been changed or moved since it was chosen. Choose it again.`);
      });
  }
}

const token = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
