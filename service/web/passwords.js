// Asks for the password of a locked file.

import { ifMatchHeader, jobPath, request } from "./api.js";
import { fill, h } from "./dom.js";
import { errorMessage } from "./error-messages.js";

/**
 * @param {string} label
 * @param {(password: string) => void} onSubmit
 */
export function passwordForm(label, onSubmit) {
  const field = h("input", {
    type: "password",
    required: true,
    autocomplete: "new-password",
    placeholder: "Password",
    "aria-label": label,
  });
  const form = h("form", { class: "row unlock" }, field, h("button", { class: "primary" }, "Unlock"));
  form.onsubmit = (event) => {
    event.preventDefault();
    onSubmit(field.value);
    field.value = "";
  };
  return form;
}

/**
 * Retries a locked job with a password.
 * @param {Api.Job} job
 * @param {string} password
 */
export function unlockJob(job, password) {
  const body = new URLSearchParams({ password });
  return request(jobPath(job.id, "/retry"), { method: "POST", headers: ifMatchHeader(job), body });
}

/**
 * Returns a form that unlocks a job, and a place for its error.
 * @param {Api.Job} job
 * @param {(password: string) => void} onUnlocked It is given the password that opened the file.
 */
export function unlockForm(job, onUnlocked) {
  const alert = h("p", { role: "alert" });
  const form = passwordForm(`The password of ${job.file.name}`, (password) => {
    fill(alert);
    unlockJob(job, password).then(
      () => onUnlocked(password),
      (error) => fill(alert, errorMessage(error)),
    );
  });
  return [form, alert];
}
