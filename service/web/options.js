// The options that new jobs are given.

import { byId } from "./dom.js";

const form = byId("options");

const given = () => [...new FormData(form)].filter(([, value]) => (value instanceof File ? value.name : value));

/** They are folded away, and still apply: so say how many there are. */
function showCount() {
  const { length } = given();
  Object.assign(byId("options-set"), { hidden: !length, textContent: `${length} set` });
}

/** The fields of a job. A password is used once. */
export function takeOptions() {
  const fields = Object.fromEntries(given());
  form.elements.password.value = "";
  showCount();
  return fields;
}

form.addEventListener("input", showCount);
form.addEventListener("reset", () => setTimeout(showCount));
form.addEventListener("submit", (event) => event.preventDefault());
