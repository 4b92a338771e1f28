// What a job is doing now: its progress, its latest events, and what it waits for.

import { about, SLOW } from "./about.js";
import { fill, h } from "./dom.js";
import { count, spelt, STATUSES, strategy } from "./words.js";

const LINES = 3;
const CHECK_SECONDS = 5;

export class Activity {
  #bar = h("progress", { "aria-label": "Pages read" });
  #label = h("b");
  #delay = h("span", { class: "delay" });
  #log = h("ol", { role: "log" });
  #timer = null;
  #job = null;
  node = h("div", { class: "activity", hidden: true }, this.#bar, h("p", {}, this.#label, " ", this.#delay), this.#log);

  show(job) {
    const { pages_done: done, pages_total: total } = job.progress;
    const hadWaited = this.#job?.waiting;
    this.#job = job;
    if (done) Object.assign(this.#bar, { max: total, value: done });
    else this.#bar.removeAttribute("value");
    const next = job.options.schema && total > 0 && done === total && " Filling the schema.";
    fill(
      this.#label,
      job.state === "queued" ? "Waiting for its turn." : [`${done} of ${count(total, "page")} read.`, next],
    );
    if (job.state === "queued") fill(this.#log); // what it has heard is of the reading before a retry
    if (job.waiting || !this.#timer || hadWaited) fill(this.#delay, held(job));
    this.node.hidden = false;
    this.#timer ??= setInterval(() => this.#explainDelay(), CHECK_SECONDS * 1000);
  }

  stop() {
    clearInterval(this.#timer);
    this.#timer = null;
    this.node.hidden = true;
    fill(this.#log);
  }

  add(event) {
    if (event.type === "running") fill(this.#log);
    const line = told(event);
    if (line) this.#log.append(h("li", {}, `Page ${event.page}: ${line}.`));
    if (this.#log.childElementCount > LINES) this.#log.firstChild.remove();
  }

  async #explainDelay() {
    const { parts } = await fetch("readyz")
      .then((response) => response.json())
      .catch(() => ({}));
    fill(this.#delay, parts ? fault(parts) || held(this.#job) : "The service cannot be reached. Trying again.");
  }
}

function told(event) {
  if (event.type === "loop") return "the model looped, and was stopped";
  if (event.type === "retry") return `retry ${event.round} reads ${strategy(event.strategy)}`;
  return event.type === "page" && STATUSES[event.status][0].toLowerCase();
}

/** A job's own `waiting` tells of the model and the workers. */
function fault({ database, storage, broker }) {
  const code = [database, storage, broker].find((each) => each !== "ok");
  return code && `The service is not ready (${spelt(code)}). The job goes on when it is.`;
}

/** Why a job waits, or will take long. */
export function held({ waiting, options }) {
  if (waiting?.code === "model_loading") return `${waiting.detail} The first time, it is downloaded too.`;
  if (waiting) return `${waiting.detail} Reading goes on once that is mended.`;
  return about.model === "embedded" && options.mode !== "native" && SLOW;
}
