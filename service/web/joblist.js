// The list of jobs, kept up to date while the page is in view.

import { isUnfinished, json } from "./api.js";
import { badge, byId, fill, h } from "./dom.js";
import { count, standing, trouble, when } from "./words.js";

const AT_ONCE = 50;
const LONGEST_LIST = 1000; // of one request
const [BUSY_SECONDS, IDLE_SECONDS] = [1.5, 10];

export class JobList {
  #list = byId("jobs");
  #rows = new Map();
  #wanted = AT_ONCE;
  #latest = 0;
  #timer = null;
  #current = null;

  /** `onJobs` is given the jobs each time that they are listed. */
  constructor(onJobs) {
    this.onJobs = onJobs;
    byId("needs-review").onchange = () => {
      this.#wanted = AT_ONCE;
      this.refresh();
    };
    byId("older").onclick = () => {
      this.#wanted += AT_ONCE;
      this.refresh();
    };
    this.#list.onkeydown = (event) => this.#move(event);
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
  }

  mark(id) {
    this.#current = id;
    const stop = this.#rows.get(id) ?? this.#list.firstChild;
    for (const [each, row] of this.#rows) {
      row.firstChild.ariaCurrent = each === id ? "page" : null;
      row.firstChild.tabIndex = row === stop ? 0 : -1;
    }
  }

  /** Gives the problem, if there was one. */
  async refresh() {
    const turn = ++this.#latest;
    clearTimeout(this.#timer);
    const { jobs, hasMore, problem } = await this.#fetch().catch((problem) => ({ problem }));
    if (turn !== this.#latest) return problem;
    const isLockedOut = problem?.status === 401;
    if (jobs || isLockedOut) this.#show(jobs ?? [], hasMore);
    const empty = byId("needs-review").checked ? "No job needs review." : "No jobs yet.";
    byId("jobs-note").textContent = problem ? trouble(problem) : jobs.length ? "" : empty;
    const seconds = problem || jobs.some(isUnfinished) ? BUSY_SECONDS : IDLE_SECONDS;
    if (!isLockedOut) this.#timer = setTimeout(() => document.hidden || this.refresh(), seconds * 1000);
    if (jobs) this.onJobs(jobs);
    return problem;
  }

  async #fetch() {
    const query = new URLSearchParams(byId("needs-review").checked ? { needs_review: true } : {});
    const jobs = [];
    for (;;) {
      query.set("limit", Math.min(this.#wanted - jobs.length, LONGEST_LIST));
      const { items, next_cursor } = await json(`v1/jobs?${query}`);
      jobs.push(...items);
      if (!next_cursor || jobs.length >= this.#wanted) return { jobs, hasMore: Boolean(next_cursor) };
      query.set("cursor", next_cursor);
    }
  }

  /** Rows that stay are not moved, or the focus would be lost. */
  #show(jobs, hasMore) {
    const rows = new Map(
      jobs.map((job) => [job.id, this.#rows.get(job.id) ?? h("li", {}, h("a", { href: `#${job.id}` }))]),
    );
    for (const [id, row] of this.#rows) if (!rows.has(id)) row.remove();
    let next = this.#list.firstChild;
    for (const job of jobs) {
      const row = rows.get(job.id);
      const look = JSON.stringify([standing(job), job.progress, when(job.created_at)]);
      if (row.dataset.look !== look) fill(row.firstChild, described(job));
      row.dataset.look = look;
      if (row === next) next = row.nextSibling;
      else this.#list.insertBefore(row, next);
    }
    this.#rows = rows;
    byId("older").hidden = !hasMore;
    this.mark(this.#current);
  }

  #move(event) {
    const row = event.target.closest("li");
    const next = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.firstChild.focus();
  }
}

function described(job) {
  const { pages_done: done, pages_total: total } = job.progress;
  const isRunning = job.state === "running" && total > 0;
  const pages = total > 0 && `${isRunning ? `${done} of ` : ""}${count(total, "page")}`;
  return [
    h("bdi", { title: `${job.file.name}, ${when(job.created_at)}` }, job.file.name),
    h("span", { class: "row" }, h("small", {}, pages || when(job.created_at)), badge(standing(job))),
    isRunning && h("progress", { max: total, value: done, "aria-hidden": "true" }),
  ];
}
