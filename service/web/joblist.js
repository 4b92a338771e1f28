// The list of jobs and batches, kept up to date while the page is in view.

import { isBatch, isUnfinished, newest } from "./api.js";
import { arrange, badge, byId, fill, h, refill } from "./dom.js";
import { batchName, batchStanding, count, extent, sizeOf, splitPath, standing, trouble, when } from "./words.js";

const AT_ONCE = 50;
const [BUSY_SECONDS, IDLE_SECONDS, TYPING_SECONDS] = [1.5, 10, 0.2];

export class JobList {
  #list = byId("jobs");
  #rows = new Map();
  #wanted = AT_ONCE;
  #latest = 0;
  #timer = null;
  #current = null;

  /** `onListed` is called each time that the service has answered. */
  constructor(onListed) {
    this.onListed = onListed;
    byId("needs-review").onchange = byId("search").oninput = () => {
      this.#wanted = AT_ONCE;
      this.#latest++;
      this.#refreshIn(TYPING_SECONDS);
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

  clear() {
    byId("search").value = "";
    this.#wanted = AT_ONCE;
    this.#show([], false);
  }

  /** Gives the problem, if there was one. */
  async refresh() {
    const turn = ++this.#latest;
    clearTimeout(this.#timer);
    const { items, hasMore, problem } = await this.#fetch().catch((problem) => ({ problem }));
    if (turn !== this.#latest) return problem;
    const isLockedOut = problem?.status === 401;
    if (items || isLockedOut) this.#show(items ?? [], hasMore);
    fill(byId("jobs-note"), problem ? trouble(problem) : !items.length && whyEmpty());
    if (!isLockedOut) this.#refreshIn(problem || items.some(isUnfinished) ? BUSY_SECONDS : IDLE_SECONDS);
    if (items || isLockedOut) this.onListed();
    return problem;
  }

  #refreshIn(seconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => document.hidden || this.refresh(), seconds * 1000);
  }

  /** A batch stands for its jobs, except in a search. */
  async #fetch() {
    const [name, wanted] = [sought(), this.#wanted];
    const filters = byId("needs-review").checked ? { needs_review: true } : {};
    if (name) return newest("v1/jobs", { ...filters, name }, wanted);
    const lists = await Promise.all([
      newest("v1/jobs", { ...filters, in_batch: false }, wanted),
      newest("v1/batches", filters, wanted),
    ]);
    const items = lists.flatMap((each) => each.items).sort((a, b) => new Date(b.created_at) - new Date(a.created_at));
    return { items: items.slice(0, wanted), hasMore: items.length > wanted || lists.some((each) => each.hasMore) };
  }

  #show(items, hasMore) {
    const rowOf = (item) => {
      const row = this.#rows.get(item.id) ?? h("li", {}, h("a", { href: `#${item.id}` }));
      refill(row.firstChild, isBatch(item) ? ofBatch(item) : ofJob(item));
      return [item.id, row];
    };
    this.#rows = new Map(items.map(rowOf));
    arrange(this.#list, [...this.#rows.values()]);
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

const sought = () => byId("search").value.trim();

function whyEmpty() {
  if (sought()) return "No file has such a name.";
  return byId("needs-review").checked ? "No job needs review." : "No jobs yet.";
}

const bar = (value, max) => h("progress", { max, value, "aria-hidden": "true" });

function ofJob(job) {
  const { pages_done: done, pages_total: total } = job.progress;
  const [folder, name] = splitPath(job.file.name);
  return [
    h("bdi", { title: `${job.file.name}, ${when(job.created_at)}` }, name),
    folder && h("small", { class: "folder", title: folder }, folder),
    h("span", { class: "row" }, h("small", {}, extent(job) || when(job.created_at)), badge(standing(job))),
    job.state === "running" && total > 0 && bar(done, total),
  ];
}

function ofBatch(batch) {
  const { queued, running, failed } = batch.counts;
  const [size, files] = [sizeOf(batch), count(sizeOf(batch), "file")];
  const ended = size - queued - running;
  const told = isUnfinished(batch) ? `${ended} of ${files}` : [files, failed > 0 && `, ${failed} failed`];
  return [
    h("bdi", { class: "batch-name", title: when(batch.created_at) }, batchName(batch)),
    h("span", { class: "row" }, h("small", {}, told), badge(batchStanding(batch))),
    batch.state === "running" && bar(ended, size),
  ];
}
