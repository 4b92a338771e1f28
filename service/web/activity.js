// What a job is doing now: its progress, its latest events, and what it waits for.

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
  node = h("div", { class: "activity", hidden: true }, this.#bar, h("p", {}, this.#label, " ", this.#delay), this.#log);

  show(job) {
    const { pages_done: done, pages_total: total } = job.progress;
    if (done) Object.assign(this.#bar, { max: total, value: done });
    else this.#bar.removeAttribute("value");
    const next = job.options.schema && total > 0 && done === total && " Filling the schema.";
    fill(
      this.#label,
      job.state === "queued" ? "Waiting for its turn." : [`${done} of ${count(total, "page")} read.`, next],
    );
    this.node.hidden = false;
    this.#timer ??= setInterval(() => this.#explainDelay(job), CHECK_SECONDS * 1000);
  }

  stop() {
    clearInterval(this.#timer);
    this.#timer = null;
    this.node.hidden = true;
    fill(this.#log);
  }

  add(event) {
    const line = told(event);
    if (line) this.#log.append(h("li", {}, `Page ${event.page}: ${line}.`));
    if (this.#log.childElementCount > LINES) this.#log.firstChild.remove();
  }

  async #explainDelay(job) {
    const { parts } = await fetch("readyz")
      .then((response) => response.json())
      .catch(() => ({}));
    fill(
      this.#delay,
      parts ? delay(parts, job.options.mode !== "native") : "The service cannot be reached. Trying again.",
    );
  }
}

function told(event) {
  if (event.type === "loop") return "the model looped, and was stopped";
  if (event.type === "retry") return `retry ${event.round} reads ${strategy(event.strategy)}`;
  return event.type === "page" && STATUSES[event.status][0].toLowerCase();
}

function delay({ model, ...others }, needsModel) {
  const fault = Object.values(others).find((code) => code !== "ok");
  if (fault) return `The service is not ready (${spelt(fault)}). The job goes on when it is.`;
  if (needsModel && model === "model_loading") return "The model is loading. The first time, it is downloaded too.";
  return needsModel && model !== "ok" && `The model is not ready (${spelt(model)}). The job goes on when it is.`;
}
