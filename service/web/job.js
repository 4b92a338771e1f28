// The open job: loading it, following it while it runs, and its heading.

import { actions } from "./actions.js";
import { Activity } from "./activity.js";
import { isUnfinished, jobPath, json } from "./api.js";
import { badge, button, fill, h } from "./dom.js";
import { follow } from "./events.js";
import { Viewer } from "./viewer.js";
import { count, listed, standing, trouble } from "./words.js";

export class OpenJob {
  #leaving = new AbortController();
  #job = null;
  #result = null;
  #version = null; // of the job, when its result was fetched
  #stale = new Set(); // pages read since then
  #isFollowing = false;
  #isLoading = false;
  #isDue = false;
  #heading = h("div", { class: "heading" });
  #actions = h("div", { class: "buttons" });
  #notice = h("div", { class: "notice bad", role: "alert", hidden: true });
  #activity = new Activity();

  constructor(node, id, page, { onChanged, onDeleted }) {
    Object.assign(this, { id, onChanged, onDeleted });
    this.viewer = new Viewer(id, page, (number) => {
      history.replaceState(null, "", `#${id}/${number}`);
      if (this.#stale.has(number)) this.refresh();
    });
    const header = h("header", {}, h("a", { class: "back", href: "#" }, "‹ Jobs"), this.#heading, this.#actions);
    fill(this.#heading, h("p", { class: "quiet" }, "Loading…"));
    fill(node, header, this.#notice, this.#activity.node, this.viewer.node);
    this.refresh();
  }

  close() {
    this.#leaving.abort();
    this.#activity.stop();
    this.viewer.close();
  }

  /** The list's view of this job, which tells when it has been changed from elsewhere. */
  compare(job) {
    if (this.#job && versionOf(job) !== versionOf(this.#job)) this.refresh();
  }

  /** However often it is called, one load runs at a time. */
  async refresh() {
    this.#isDue = true;
    if (this.#isLoading) return;
    this.#isLoading = true;
    while (this.#isDue && !this.#leaving.signal.aborted) {
      this.#isDue = false;
      await this.#load().catch((error) => error.name === "AbortError" || this.#fail(error));
    }
    this.#isLoading = false;
  }

  async #load() {
    const { signal } = this.#leaving;
    const job = await json(jobPath(this.id), { signal });
    const isNew = this.#version !== versionOf(job);
    if (this.#job && job.state !== this.#job.state) this.onChanged();
    if (!this.#job) this.#head(job);
    this.#job = job;
    if (isUnfinished(job)) this.#follow(job);
    // A long document's result is large, so while it is read it is fetched only for the page in view.
    if (job.progress.pages_total && (isNew || !this.#result || this.#stale.has(this.viewer.number))) {
      this.#stale.clear();
      this.#result = await json(jobPath(this.id, "/result?unfinished=true"), { signal });
      this.viewer.show(job, this.#result);
    }
    this.#version = versionOf(job);
    if (!isUnfinished(job)) this.#activity.stop();
    this.#head(job);
    if (isNew) this.#offer(job);
    fill(this.#notice, job.error && trouble(job.error)).hidden = !job.error;
  }

  async #follow(job) {
    this.#activity.show(job);
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    const hear = (event) => {
      this.#activity.add(event);
      if (event.type === "page") this.#stale.add(event.page);
      if (event.type === "end") this.#isFollowing = false;
      this.refresh();
    };
    await follow(this.id, hear, this.#leaving.signal);
  }

  #head(job) {
    document.title = `${job.file.name} · Whiteout`;
    const title = h(
      "div",
      { class: "row" },
      h("h1", { title: job.file.name }, h("bdi", {}, job.file.name)),
      badge(standing(job)),
    );
    fill(this.#heading, title, h("p", { class: "quiet" }, this.#result && !isUnfinished(job) && summary(this.#result)));
  }

  #offer(job) {
    const hadFocus = this.#actions.contains(document.activeElement);
    fill(this.#actions, actions(job, this.#result, { onChanged: () => this.refresh(), onDeleted: this.onDeleted }));
    if (hadFocus) this.#actions.firstChild.focus();
  }

  #fail(error) {
    const isGone = error.status === 404 || error.status === 401;
    fill(this.#notice, trouble(error), " ", !isGone && button("Try again", () => this.refresh())).hidden = false;
    if (!isGone) return;
    this.close();
    for (const part of [this.#heading, this.#actions, this.viewer.node]) fill(part);
  }
}

const versionOf = (job) => job.finished_at ?? "unfinished";

function summary({ pages, tables, engine, review, extraction }) {
  const loops = pages.flatMap((page) => page.attempts).filter((attempt) => attempt.loop).length;
  const doubts = listed([
    review.unread_regions && count(review.unread_regions, "unread region"),
    review.disputed_cells && count(review.disputed_cells, "disputed cell"),
    review.doubts && count(review.doubts, "doubt"),
    extraction && extraction.status !== "complete" && `a ${extraction.status} extraction`,
  ]);
  const reader = engine.kind === "native" ? "no model" : engine.model;
  const parts = [count(pages.length, "page"), count(tables.length, "table"), loops && `${count(loops, "loop")} caught`];
  return [...parts, doubts, reader].filter(Boolean).join(" · ");
}
