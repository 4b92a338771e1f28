// The open job: loading it, following it while it runs, and its heading.

import { jobActions } from "./actions.js";
import { Activity } from "./activity.js";
import { isUnfinished, jobPath, json } from "./api.js";
import { resultOf } from "./corrections.js";
import { badge, button, fill, h, refill } from "./dom.js";
import { follow } from "./events.js";
import { oneAtATime } from "./loading.js";
import { unlockForm } from "./unlock.js";
import { Viewer } from "./viewer.js";
import { count, extent, isLocked, listed, splitPath, standing, trouble, when } from "./words.js";

const NOT_YET = { code: "not_read_yet", detail: "The page has not been read yet." };

export class OpenJob {
  #leaving = new AbortController();
  #job = null;
  #result = null;
  #version = null; // of the job, when its result was fetched
  #stale = new Set(); // pages read since then
  #read = new Set(); // pages read since it last began to run
  #isFollowing = false;
  #isChanged = false;
  #isInViewer = false; // that change
  #hasFailed = false;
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

  refresh = oneAtATime(() => this.#load().catch((error) => error.name === "AbortError" || this.#fail(error)));

  /** The viewer has corrected or approved it. Drawing that again would close a cell that is being typed in. */
  amended() {
    this.#isInViewer = true;
    this.#reload();
  }

  /** A correction need not show in the job itself. */
  #reload() {
    this.#isChanged = true;
    this.refresh();
    this.onChanged();
  }

  async #load() {
    const { signal } = this.#leaving;
    const [wasChanged, isInViewer] = [this.#isChanged, this.#isInViewer];
    this.#isChanged = this.#isInViewer = false;
    const job = await json(jobPath(this.id), { signal });
    const isNew = wasChanged || this.#version !== versionOf(job);
    if (this.#job && job.state !== this.#job.state) this.onChanged();
    if (job.state === "queued") this.#read.clear();
    if (!this.#job) this.#head(job);
    this.#job = job;
    if (isUnfinished(job)) this.#follow(job);
    // A long document's result is large, so while it is read it is fetched only for the page in view.
    if (job.progress.pages_total && (isNew || !this.#result || this.#stale.has(this.viewer.number))) {
      this.#stale.clear();
      this.#result = await resultOf(this.id, signal);
      const isToCome = (number) => isUnfinished(job) && !this.#read.has(number);
      if (!isInViewer) this.viewer.show(job, withTrueStates(this.#result, isToCome));
    }
    this.#version = versionOf(job);
    if (!isUnfinished(job)) this.#activity.stop();
    this.#head(job);
    if (isNew) this.#offer(job);
    if (!isNew && !this.#hasFailed) return; // a password may be half typed
    this.#hasFailed = false;
    const unlock = isLocked(job) && unlockForm(job, () => this.#reload());
    fill(this.#notice, job.error && trouble(job.error), unlock).hidden = !job.error;
  }

  async #follow(job) {
    this.#activity.show(job);
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    const hear = (event) => {
      this.#activity.add(event);
      if (event.type === "running") {
        for (const number of this.#read) this.#stale.add(number);
        this.#read.clear();
      }
      if (event.type === "page") for (const pages of [this.#stale, this.#read]) pages.add(event.page);
      if (event.type === "end") this.#isFollowing = false;
      this.refresh();
    };
    await follow(this.id, hear, this.#leaving.signal);
  }

  #head(job) {
    document.title = `${job.file.name} · Whiteout`;
    const [folder, name] = splitPath(job.file.name);
    const title = h("div", { class: "row" }, h("h1", {}, h("bdi", {}, name)), badge(standing(job)));
    const batch = job.batch_id && h("a", { href: `#${job.batch_id}` }, "‹ Its batch");
    const place = h("p", { class: "place" }, batch, folder && h("bdi", { class: "quiet" }, folder));
    const about = [extent(job), this.#result && !isUnfinished(job) && summary(this.#result), expiry(job)];
    const parts = [place, title, h("p", { class: "quiet" }, about.filter(Boolean).join(" · "))];
    refill(this.#heading, parts);
  }

  #offer(job) {
    const hadFocus = this.#actions.contains(document.activeElement);
    const hooks = { onChanged: () => this.#reload(), onDeleted: this.onDeleted };
    fill(this.#actions, jobActions(job, this.#result, hooks));
    if (hadFocus) this.#actions.firstChild.focus();
  }

  #fail(error) {
    const isGone = error.status === 404 || error.status === 401;
    fill(this.#notice, trouble(error), " ", !isGone && button("Try again", () => this.refresh())).hidden = false;
    this.#hasFailed = true;
    if (!isGone) return;
    this.close();
    document.title = "Whiteout";
    this.onChanged();
    for (const part of [this.#heading, this.#actions, this.viewer.node]) fill(part);
  }
}

const expiry = ({ expires_at }) => expires_at && `kept until ${when(expires_at)}`;

const versionOf = (job) => JSON.stringify([job.finished_at, job.review, job.revision]);

/** A result calls a page failed if a cancel left it unread, and for as long as a retry has not come to it. */
function withTrueStates(result, isToCome) {
  const truly = (page) => {
    if (page.status === "failed" && isToCome(page.number)) return { ...page, error: NOT_YET };
    return page.error?.code === "cancelled" ? { ...page, status: "cancelled" } : page;
  };
  return { ...result, pages: result.pages.map(truly) };
}

function summary({ pages, tables, engine, review, extraction }) {
  const loops = pages.flatMap((page) => page.attempts).filter((attempt) => attempt.loop).length;
  const lost = pages.filter((page) => page.error).length;
  const unread = pages.flatMap((page) => (page.error ? [] : page.unread)).length;
  const doubts = listed([
    lost && count(lost, "unread page"),
    unread && count(unread, "unread region"),
    review.disputed_cells && count(review.disputed_cells, "disputed cell"),
    review.doubts && count(review.doubts, "doubt"),
    extraction && extraction.status !== "complete" && `a ${extraction.status} extraction`,
  ]);
  const reader = engine.kind === "native" ? "no model" : engine.model;
  const parts = [count(tables.length, "table"), loops && `${count(loops, "loop")} caught`];
  return [...parts, doubts, reader].filter(Boolean).join(" · ");
}
