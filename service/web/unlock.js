// Asking for a locked file's password.

import { call, ifUnchanged, jobPath } from "./api.js";
import { fill, h } from "./dom.js";
import { trouble } from "./words.js";

export function passwordForm(label, use) {
  const field = h("input", {
    type: "password",
    required: true,
    autocomplete: "new-password",
    placeholder: "Password",
    "aria-label": label,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    use(field.value);
    field.value = "";
  };
  return h("form", { class: "row unlock", onsubmit }, field, h("button", { class: "primary" }, "Unlock"));
}

export function unlock(job, password) {
  const body = new URLSearchParams({ password });
  return call(jobPath(job.id, "/retry"), { method: "POST", headers: ifUnchanged(job), body });
}

/** For a job that failed for want of it. `onUnlocked` is given the password that opened it. */
export function unlockForm(job, onUnlocked) {
  const answer = h("p", { role: "alert" });
  const use = (password) => {
    fill(answer);
    unlock(job, password).then(
      () => onUnlocked(password),
      (error) => fill(answer, trouble(error)),
    );
  };
  return [passwordForm(`The password of ${job.file.name}`, use), answer];
}
