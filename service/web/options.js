// The options that new jobs are given.

import { about, SLOW } from "./about.js";
import { byId } from "./dom.js";

const form = byId("options");

const given = () => [...new FormData(form)].filter(([, value]) => (value instanceof File ? value.name : value));

/** They are folded away, and still apply: so say how many there are. */
function showCount() {
  const { length } = given().filter(([name, value]) => name !== "schema" || value instanceof File);
  Object.assign(byId("options-set"), { hidden: !length, textContent: `${length} set` });
  warnIfSlow();
}

/** The fields of a job. A password is used once. */
export function takeOptions() {
  const fields = Object.fromEntries(given());
  form.elements.password.value = "";
  showCount();
  return fields;
}

export const resetOptions = () => form.reset();

/** Once it is known what model the service has. */
export function suitOptions() {
  for (const each of document.querySelectorAll("option:is([value=model], [value=auto])")) {
    each.disabled = about.model === "none";
  }
  const isSlowByDefault = about.model === "embedded" && about.mode !== "native";
  form.querySelector("option[value=auto]").defaultSelected = isSlowByDefault;
  showCount();
}

/** Warns when the options ask for the embedded model. */
function warnIfSlow() {
  const { mode, model_only } = form.elements;
  const usesModel = (mode.value || about.mode) !== "native" || model_only.checked;
  const advice = "Auto mode spares the pages that are read with no doubt. The first use also downloads the model.";
  Object.assign(byId("slow"), { hidden: !(usesModel && about.model === "embedded"), textContent: `${SLOW} ${advice}` });
}

// A job has one schema, so the one that was chosen last stands.
const [builtIn, own] = form.elements.schema;
builtIn.onchange = () => {
  own.value = "";
  showCount();
};
own.onchange = () => (builtIn.value = "");
form.addEventListener("input", showCount);
form.addEventListener("reset", () => setTimeout(showCount));
form.addEventListener("submit", (event) => event.preventDefault());
