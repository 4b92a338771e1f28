// Sending what was dropped, one request after another. A refused request stops no other.

import { otherTabs, pause, post } from "./api.js";
import { button, byId, fill, h } from "./dom.js";
import { askForKey } from "./key.js";
import { parcels } from "./parcels.js";
import { tell } from "./tray.js";
import { passwordForm } from "./unlock.js";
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

  /** `onMade(item, isFirst)` hears of each new job or batch, and whether it is the first of its drop. */
  constructor(onMade) {
    this.onMade = onMade;
    addEventListener("beforeunload", (event) => this.#sending && event.preventDefault());
  }

  add(files, fields) {
    this.#queue(parcels(files).map((parcel) => ({ ...parcel, fields, once: token() })));
  }

  /** Stop, and let go of the files and passwords that were kept to be sent again. */
  forget() {
    this.#stop();
    this.#refusals.clear();
  }

  #queue(uploads) {
    const drop = { started: 0 };
    for (const upload of uploads) this.#waiting.push({ ...upload, drop });
    if (uploads.length && !this.#sending) this.#sendAll();
  }

  #stop() {
    this.#waiting = [];
    this.#sending?.abort();
    this.#card.remove();
  }

  async #sendAll() {
    while (this.#waiting.length) {
      const upload = this.#waiting.shift();
      this.#sending = new AbortController();
      if (!this.#card.isConnected) byId("tray").append(this.#card);
      try {
        this.onMade(await this.#sendPatiently(upload, this.#sending.signal), !upload.drop.started++);
        otherTabs.postMessage(null);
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
      fill(this.#label, `Sending ${upload.name}`);
      const left = this.#waiting.flatMap(({ files }) => files).length;
      fill(this.#note, left > 0 && `${count(left, "more file")} to go`);
      this.#bar.value = 0;
      try {
        return await this.#send(upload, signal);
      } catch (error) {
        if (error.code === "queue_full") {
          fill(this.#note, "The service's queue is full. Waiting for room.");
          await pause(error.retryAfter || FULL_QUEUE_SECONDS);
        } else if (error.status !== 401 || !(await askForKey({ wasRefused: true }))) throw error;
      }
    }
  }

  async #send({ files, isBatch, title, fields, once }, signal) {
    const form = new FormData();
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    for (const file of files) form.append(isBatch ? "files" : "file", file);
    if (title) form.append("metadata", JSON.stringify({ title }));
    await checkReadable(form);
    signal.throwIfAborted();
    const onProgress = (share) => (this.#bar.value = share);
    return post(isBatch ? "v1/batches" : "v1/jobs", form, { "Idempotency-Key": once }, onProgress, signal);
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
    const names = refusal.uploads.flatMap(({ files }) => files.map((file) => file.name));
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
    return passwordForm("The file's password", (password) => again({ password }));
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
