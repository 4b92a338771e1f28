// Telling how a page was read: a row of its steps, and a card about one of them.

import { cause } from "./causes.js";
import { isUnreached, isWaiting } from "./contents.js";
import { badge, button, h } from "./dom.js";
import { count, listed, outcome, percent, STATUSES, strategy } from "./words.js";

/** The last button is the result, which is the step after them all. */
export function stepper(page, steps, chosen, choose) {
  const unreached = isWaiting(page) ? STATUSES.waiting : ["Not read", "idle"];
  const [status, tone] = isUnreached(page) ? unreached : STATUSES[page.status];
  const about = page.error ? status : `${status}, ${percent(page.coverage)} read`;
  const labels = [...steps.map((step) => [name(step), ...gist(step)]), ["Result", about, tone]];
  return labels.map(([title, note, tone], at) =>
    button([h("b", {}, title), " ", h("small", {}, note)], () => choose(at), {
      class: `step ${tone}`,
      "aria-pressed": String(at === chosen),
    }),
  );
}

function name(step) {
  if (!step.attempts.length) return "Last resort";
  return `${step.round ? `Retry ${step.round}` : "First pass"}${step.reading > 1 ? ", again" : ""}`;
}

function gist({ attempts, items }) {
  if (!attempts.length) return [items.some((item) => item.source === "ocr") ? "OCR" : "text layer", "busy"];
  if (attempts.some((attempt) => attempt.loop)) return outcome("loop");
  if (attempts.every((attempt) => attempt.outcome !== "complete")) return outcome(attempts.at(-1).outcome);
  return [items?.length ? `+ ${tally(items).filter(Boolean)[0]}` : "answered", "busy"];
}

function tally(items) {
  const passages = items.filter((item) => item.kind).length;
  return [items.length > passages && count(items.length - passages, "cell"), passages && count(passages, "passage")];
}

/** `request(attempt)` makes what stands for each image that was sent. */
export function stepCard(step, request) {
  const { attempts, items } = step;
  const sum = (field) => attempts.reduce((total, attempt) => total + attempt[field], 0);
  const cost = [
    count(attempts.length, "request"),
    count(sum("output_tokens"), "token"),
    `${sum("seconds").toFixed(1)} s`,
  ];
  const errors = new Set(attempts.filter((attempt) => attempt.error).map((attempt) => cause(attempt.error)));
  return h(
    "section",
    { class: "card story", "aria-label": name(step) },
    h("div", { class: "row" }, h("h3", {}, name(step)), attempts.length > 0 && h("small", {}, cost.join(" · "))),
    h("p", {}, sent(step), " ", items && gained(step)),
    attempts.filter((attempt) => attempt.loop).map(looped),
    [...errors].map((error) => h("p", { class: "notice bad" }, error)),
    attempts.length > 0 && h("div", { class: "requests" }, attempts.map(request)),
  );
}

function gained({ attempts, items }) {
  if (!items.length) return "It added no new cell or passage.";
  return h("mark", {}, `${attempts.length ? "It added" : "That completed"} ${listed(tally(items))}.`);
}

function sent({ attempts, masked }) {
  if (!attempts.length)
    return "What the model left, be it a tick or a table, was taken from the PDF's text layer or from OCR.";
  const saw = `model was sent ${listed([...new Set(attempts.map((attempt) => strategy(attempt.strategy)))])}.`;
  return masked.length ? `All that had been read was whited out, and the ${saw}` : `The ${saw}`;
}

function looped({ loop, output_tokens }) {
  return h(
    "div",
    { class: "notice bad" },
    `It began to repeat itself, and was stopped after ${count(output_tokens, "token")}.`,
    loop.unit && h("code", {}, `${loop.unit}… × ${loop.repeats}`),
  );
}

export function requestButton(attempt, image, onclick) {
  const [number, ending] = [attempt.index + 1, outcome(attempt.outcome)];
  const caption = h("span", { class: "row" }, h("small", {}, `#${number}`), badge(ending));
  const label = `Show the image of request ${number}, ${ending[0]}`;
  return button([image, caption], onclick, {
    class: "request",
    title: label,
    "aria-label": label,
    "aria-pressed": "false",
  });
}
