// The review screen: from doubt to doubt through a job, or through each job of a batch that needs it.

import { jobPath, json, newest } from "./api.js";
import { byPage } from "./contents.js";
import { isStale } from "./corrections.js";
import { button, fill, h } from "./dom.js";
import { Images } from "./images.js";
import { canReview } from "./offers.js";
import { approval, summary } from "./review-ending.js";
import { question } from "./review-form.js";
import { Round } from "./review-round.js";
import { Sheet } from "./sheet.js";
import { trouble } from "./words.js";

const KEYS = [
  ["Enter", "confirm"],
  ["↑ ↓", "choose"],
  ["PgDn", "skip"],
  ["PgUp", "back"],
  ["Esc", "close"],
];

let open = null;

/** `what` is {jobId} or {batchId}. The promise resolves when the screen closes. */
export function openReview(what) {
  closeReview();
  open = new Review(what);
  return open.closed;
}

export function closeReview() {
  open?.close();
  open = null;
}

class Review {
  #leaving = new AbortController();
  #seen = new Set(); // of job ids
  #waiting = [];
  #round = null;
  #images = null;
  #sheet = null;
  #isBusy = false;
  #name = h("bdi", {}, "Loading…");
  #place = h("small", { role: "status" });
  #spot = h("div", { class: "spot" });
  #alert = h("p", { class: "notice bad", role: "alert", hidden: true });
  #card = h("div");
  #moves = h(
    "span",
    { class: "buttons", hidden: true },
    button("Back", () => this.#move(-1)),
    button("Skip", () => this.#move(1)),
  );
  #dialog = h(
    "dialog",
    {
      class: "reviewing",
      "aria-label": "Review",
      tabindex: -1,
      onclose: () => this.close(),
      onkeydown: (event) => this.#key(event),
    },
    h(
      "header",
      {},
      h("h2", {}, this.#name),
      this.#place,
      this.#moves,
      button("Close", () => this.close()),
    ),
    this.#spot,
    h("div", { class: "asking" }, this.#alert, this.#card),
    h(
      "footer",
      {},
      KEYS.map(([key, does]) => h("span", {}, h("kbd", {}, key), " ", does)),
    ),
  );

  constructor({ jobId, batchId }) {
    Object.assign(this, { jobId, batchId });
    this.closed = new Promise((resolve) => this.#leaving.signal.addEventListener("abort", () => resolve()));
    document.body.append(this.#dialog);
    this.#dialog.showModal();
    this.#goOn();
  }

  close() {
    this.#leaving.abort();
    this.#images?.close();
    this.#dialog.close();
    this.#dialog.remove();
  }

  /** One thing at a time, so that a second Enter cannot answer a question that has not been seen. */
  async #attempt(act, again) {
    if (this.#isBusy) return;
    this.#isBusy = this.#alert.hidden = true;
    this.#card.ariaBusy = "true";
    try {
      await act();
    } catch (error) {
      if (isStale(error)) this.#draw();
      if (error.name !== "AbortError") fill(this.#alert, trouble(error), " ", again).hidden = false;
    }
    this.#isBusy = false;
    this.#card.ariaBusy = null;
  }

  async #goOn() {
    const again = button("Try again", () => this.#goOn());
    await this.#attempt(() => this.#next(), again);
  }

  /** The batch is listed again at its end, for the jobs that have ended meanwhile. */
  async #next() {
    const { signal } = this.#leaving;
    if (this.jobId && this.#seen.size) return this.close();
    this.#clear();
    if (!this.#waiting.length) {
      const jobs = this.jobId ? [await json(jobPath(this.jobId), { signal })] : await jobsOf(this.batchId, signal);
      const isDue = (job) => canReview(job) && !this.#seen.has(job.id);
      this.#waiting = this.jobId ? jobs : jobs.filter(isDue);
      if (!this.#waiting.length) return this.#ask(summary(jobs, () => this.close()));
    }
    const round = new Round(this.#waiting[0], signal);
    const isGone = (error) => (this.batchId && error.status === 404) || Promise.reject(error);
    const wasDeleted = await round.load().catch(isGone);
    this.#seen.add(this.#waiting.shift().id);
    if (wasDeleted) return this.#next();
    this.#round = round;
    this.#images = new Images(round.job.id);
    this.#sheet = new Sheet(this.#images);
    fill(this.#name, round.job.file.name);
    fill(this.#spot, this.#sheet.node);
    this.#draw();
  }

  #clear() {
    this.#images?.close();
    this.#round = null;
    this.#moves.hidden = true;
    fill(this.#name, "Review");
    for (const part of [this.#place, this.#spot, this.#card]) fill(part);
    this.#dialog.focus();
  }

  #move(way) {
    if (this.#isBusy || !this.#round) return;
    this.#alert.hidden = true;
    this.#round.move(way);
    this.#draw();
  }

  #draw() {
    const round = this.#round;
    const { stop, stops, at } = round;
    const pages = byPage(round.result);
    const onLook = (number, bbox) => {
      this.#sheet.show({ ...(pages.get(number) ?? pages.values().next().value), notes: [] });
      this.#sheet.enlarge(bbox);
    };
    const onAnswer = (answer) => this.#attempt(() => round.settle(answer).then(() => this.#draw()));
    const places = [
      this.batchId && `Document ${this.#seen.size} of ${this.#seen.size + this.#waiting.length}`,
      stop && `${at + 1} of ${stops.length} to review`,
    ];
    fill(this.#place, places.filter(Boolean).join(" · "));
    this.#moves.hidden = !stops.length;
    onLook(stop?.page, stop?.bbox);
    this.#ask(stop ? question(round, { onAnswer, onLook }) : this.#approval(round));
    const ahead = stops[at + 1]?.page;
    if (ahead) this.#images.url(ahead).catch(() => {}); // the sheet says so, if it fails again
  }

  #approval(round) {
    const onApprove = async () => {
      let isApproved = false;
      await this.#attempt(async () => (isApproved = await round.approve()));
      if (isApproved) this.#goOn();
    };
    const onReturn = () => this.#move(round.stops.indexOf(round.left[0]) - round.at);
    return approval(round, { onApprove, onReturn, onLeave: () => this.#goOn() });
  }

  #ask(node) {
    fill(this.#card, node);
    node.querySelector("[data-choice]").focus();
  }

  #key(event) {
    if (event.repeat && event.key === "Enter") event.preventDefault(); // a held key must not approve a pile
    const way = { PageUp: -1, PageDown: 1 }[event.key];
    if (!way) return;
    event.preventDefault();
    this.#move(way);
  }
}

/** In the order in which they were sent. */
async function jobsOf(batchId, signal) {
  const { items } = await newest("v1/jobs", { batch_id: batchId }, Infinity, { signal });
  return items.reverse();
}
