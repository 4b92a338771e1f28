// The fields that a schema asked for. Each value points to where the document says it.

import { cause } from "./causes.js";
import { faults } from "./contents.js";
import { badge, button, h } from "./dom.js";
import { count } from "./words.js";

const AT_ONCE = 200; // items of a list
const STANDINGS = { complete: ["Complete", "good"], partial: ["Partial", "doubt"], failed: ["Failed", "bad"] };

const isPlain = (value) => value === null || typeof value !== "object";
const isRecord = (value) => !isPlain(value) && !Array.isArray(value) && Object.values(value).every(isPlain);
const below = (pointer, name) => `${pointer}/${String(name).replaceAll("~", "~0").replaceAll("/", "~1")}`;

export function fields(extraction, view) {
  const { status, data, error, flags = [] } = extraction;
  const citations = new Map(Object.entries(extraction.citations ?? {}));
  const flagged = new Map();
  for (const flag of flags) flagged.set(flag.pointer, [...(flagged.get(flag.pointer) ?? []), flag.detail]);

  function leaf(tag, value, pointer) {
    const cited = citations.get(pointer);
    const marks = [
      flagged.has(pointer) && "disputed",
      typeof value === "number" && "number",
      isPlain(value) && value != null ? "" : "quiet",
    ];
    const node = h(tag, { class: marks.filter(Boolean).join(" "), dir: "auto" }, String(value ?? "not given"));
    const where = cited
      ? `On page ${cited.page}.`
      : value == null
        ? "The document does not say."
        : "No place is cited for it.";
    return view.link(node, { ...cited, note: flagged.get(pointer)?.join(" ") ?? where });
  }

  function tree(value, pointer) {
    if (isPlain(value)) return leaf("p", value, pointer);
    if (!Object.keys(value).length) return h("p", { class: "quiet" }, "none");
    if (Array.isArray(value)) return value.every(isRecord) ? records(value, pointer) : list(value, pointer);
    const entry = ([name, part]) =>
      h(
        "div",
        { class: isPlain(part) ? "pair" : "branch" },
        h("dt", {}, name),
        h("dd", {}, tree(part, below(pointer, name))),
      );
    return h("dl", {}, Object.entries(value).map(entry));
  }

  function list(items, pointer) {
    const node = h("ol");
    return [node, inParts(node, items, (item, at) => h("li", {}, tree(item, below(pointer, at))))];
  }

  function records(items, pointer) {
    const names = [...new Set(items.flatMap(Object.keys))];
    const cell = (item, at, name) =>
      leaf("td", Object.hasOwn(item, name) ? item[name] : null, below(below(pointer, at), name));
    const [head, body] = [
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          names.map((name) => h("th", {}, name)),
        ),
      ),
      h("tbody"),
    ];
    const more = inParts(body, items, (item, at) =>
      h(
        "tr",
        {},
        names.map((name) => cell(item, at, name)),
      ),
    );
    return [h("table", { role: "grid", "aria-readonly": "true" }, head, body), more];
  }

  function fault(item) {
    const node = h(
      "p",
      { class: `notice ${item === error ? "bad" : "doubt"}` },
      item.pointer && [h("b", {}, item.pointer), " "],
      cause(item),
    );
    return view.link(node, { ...citations.get(item.pointer), item, note: cause(item) });
  }

  const hasCause = error && flags.length > 0 && !flags.some((flag) => error.detail.includes(flag.detail));
  return h(
    "section",
    { class: "fields" },
    h(
      "div",
      { class: "row" },
      h("h3", {}, "Fields of the whole document"),
      badge(STANDINGS[status] ?? [status, "idle"]),
    ),
    hasCause && h("p", {}, cause(error)),
    status !== "complete" && h("div", { class: "faults" }, faults(extraction).map(fault)),
    data != null && tree(data, ""),
  );
}

/** Fills `parent` with the first items, and gives a button that adds more. */
export function inParts(parent, items, make) {
  const add = () => {
    const from = parent.childElementCount;
    parent.append(...items.slice(from, from + AT_ONCE).map((item, at) => make(item, from + at)));
    const left = items.length - parent.childElementCount;
    Object.assign(more, { hidden: !left, textContent: `Show more (${count(left, "item")} left)` });
  };
  const more = button("", add, { class: "plain jump" });
  add();
  return more;
}
