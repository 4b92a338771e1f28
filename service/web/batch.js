// The open batch: its counts, what can be done to it, and its files.

import { batchActions } from "./actions.js";
import { held } from "./activity.js";
import { batchPath, isUnfinished, json, newest } from "./api.js";
import { arrange, badge, button, fill, h, refill } from "./dom.js";
import { oneAtATime } from "./loading.js";
import { canRetry, canReview } from "./offers.js";
import { unlock, unlockForm } from "./unlock.js";
import { batchName, batchStanding, extent, isLocked, splitPath, standing, tally, trouble } from "./words.js";

const AT_ONCE = 500;

export class OpenBatch {
  #leaving = new AbortController();
  #wanted = AT_ONCE;
  #jobs = [];
  #rows = new Map();
  #offered = null;
  #heading = h("div", { class: "heading" }, h("p", { class: "quiet" }, "Loading…"));
  #actions = h("div", { class: "buttons" });
  #notice = h("div", { class: "notice", role: "status", hidden: true });
  #files = h("ul", { class: "members", "aria-label": "Its files" });
  #earlier = button("Show earlier files", () => this.#showEarlier(), { class: "earlier", hidden: true });

  constructor(node, id, { onChanged, onDeleted }) {
    Object.assign(this, { id, onChanged, onDeleted });
    const header = h("header", {}, h("a", { class: "back", href: "#" }, "‹ Jobs"), this.#heading, this.#actions);
    fill(node, header, this.#notice, this.#earlier, this.#files);
    this.refresh();
  }

  close() {
    this.#leaving.abort();
  }

  refresh = oneAtATime(() => this.#load().catch((error) => error.name === "AbortError" || this.#fail(error)));

  async #load() {
    const { signal } = this.#leaving;
    const batch = await json(batchPath(this.id), { signal });
    const { items, hasMore } = await newest("v1/jobs", { batch_id: this.id }, this.#wanted, { signal });
    this.#jobs = items.reverse();
    document.title = `${batchName(batch)} · Whiteout`;
    const title = h("div", { class: "row" }, h("h1", {}, h("bdi", {}, batchName(batch))), badge(batchStanding(batch)));
    refill(this.#heading, title, h("p", { class: "quiet" }, tally(batch)));
    this.#say("doubt", this.#jobs.filter(isUnfinished).map(held).find(Boolean));
    this.#offer(batch, hasMore);
    this.#rows = new Map(this.#jobs.map((job) => [job.id, this.#row(job)]));
    arrange(this.#files, [...this.#rows.values()]);
    this.#earlier.hidden = !hasMore;
  }

  /** Of the files that are not shown, only the count of those that need review is known. */
  #offer(batch, hasMore) {
    const any = (can) => this.#jobs.some((job) => can(job)) || (hasMore && batch.needs_review > 0);
    const offers = { review: any(canReview), retry: any(canRetry) };
    const offered = JSON.stringify([offers, isUnfinished(batch), batchName(batch)]);
    if (offered === this.#offered) return;
    this.#offered = offered;
    const hadFocus = this.#actions.contains(document.activeElement);
    fill(this.#actions, batchActions(batch, offers, this));
    if (hadFocus) this.#actions.firstChild.focus();
  }

  /** A row is drawn again only when its job changes, since a password may be half typed in it. */
  #row(job) {
    const [row, look] = [this.#rows.get(job.id) ?? h("li"), JSON.stringify([standing(job), extent(job), job.error])];
    if (row.dataset.look === look) return row;
    row.dataset.look = look;
    const [folder, name] = splitPath(job.file.name);
    const form = isLocked(job) && unlockForm(job, (password) => this.#unlockOthers(job, password));
    return fill(
      row,
      h("a", { href: `#${job.id}` }, h("bdi", {}, h("span", { class: "quiet" }, folder), name)),
      h("small", {}, extent(job)),
      badge(standing(job)),
      job.error && h("div", { class: "cause" }, h("p", {}, trouble(job.error)), form),
    );
  }

  /** Files that come together often share a password. Those that it does not open stay as they are. */
  async #unlockOthers(opened, password) {
    const others = this.#jobs.filter((job) => isLocked(job) && job.id !== opened.id);
    this.onChanged();
    for (const job of others) await unlock(job, password).then(this.onChanged, () => {});
  }

  #showEarlier() {
    this.#wanted += AT_ONCE;
    this.refresh();
  }

  #say(tone, text) {
    Object.assign(refill(this.#notice, text), { className: `notice ${tone}`, hidden: !text });
  }

  #fail(error) {
    this.#say("bad", trouble(error));
    if (error.status !== 404 && error.status !== 401) return;
    this.close();
    document.title = "Whiteout";
    for (const part of [this.#heading, this.#actions, this.#files]) fill(part);
    this.#earlier.hidden = true;
    this.onChanged();
  }
}
