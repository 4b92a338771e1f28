// Manages the form of options for new jobs.

import { byId, fill, find } from "./dom.js";
import "./schema-choice.js";
import { SLOW_MODEL_WARNING, serviceInfo } from "./service-info.js";

const form = find("#options", HTMLFormElement);
const modeSelect = find("[name=mode]", HTMLSelectElement, form);

const filledFields = () => [...new FormData(form)].filter(([, value]) => (value instanceof File ? value.name : value));

/** Shows how many options are set, since they still apply while the form is collapsed, and any warning about them. */
function renderSummary() {
  const { length } = filledFields().filter(([name, value]) => name !== "schema" || value instanceof File);
  fill(byId("options-set"), `${length} set`).hidden = !length;
  const isModelOnly = find("[name=model_only]", HTMLInputElement, form).checked;
  const usesModel = (modeSelect.value || serviceInfo.mode) !== "native" || isModelOnly;
  const advice = "Auto mode uses it only for the pages that need it. The first use also downloads the model.";
  fill(byId("slow"), `${SLOW_MODEL_WARNING} ${advice}`).hidden = !(usesModel && serviceInfo.model === "embedded");
}

/** Returns the form fields for a new job, and clears the password, which is used only once. */
export function takeOptions() {
  const fields = Object.fromEntries(filledFields());
  find("[name=password]", HTMLInputElement, form).value = "";
  renderSummary();
  return fields;
}

export const resetOptions = () => form.reset();

/** Disables the modes that need a model if the service has none, and preselects `auto` if its model is slow. */
export function adaptOptionsToService() {
  for (const option of document.querySelectorAll("[name=mode] :is([value=model], [value=auto])")) {
    option.toggleAttribute("disabled", serviceInfo.model === "none");
  }
  const isSlowByDefault = serviceInfo.model === "embedded" && serviceInfo.mode !== "native";
  find("[value=auto]", HTMLOptionElement, modeSelect).defaultSelected = isSlowByDefault;
  renderSummary();
}

byId("extract").addEventListener("change", renderSummary);
form.addEventListener("input", renderSummary);
form.addEventListener("reset", () => setTimeout(renderSummary));
form.addEventListener("submit", (event) => event.preventDefault());
