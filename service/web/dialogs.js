// Opens the dialogs that index.html defines.

import { find } from "./dom.js";
import { errorMessage } from "./error-messages.js";

/**
 * Opens a dialog, and resolves to whether its form was submitted successfully.
 * @param {string} id
 * @param {(form: HTMLFormElement) => Promise<void>} [onSubmit] If it throws, the dialog stays open and shows the error.
 * @returns {Promise<boolean>}
 */
export function showDialog(id, onSubmit) {
  const dialog = find(`#${id}`, HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  if (onSubmit) {
    const alert = find("[role=alert]", HTMLElement, dialog);
    let isBusy = false;
    alert.hidden = true;
    form.onsubmit = async (event) => {
      event.preventDefault();
      if (isBusy) return;
      isBusy = true;
      try {
        await onSubmit(form);
        dialog.close("done");
      } catch (error) {
        alert.textContent = errorMessage(error);
        alert.hidden = false;
      }
      isBusy = false;
    };
  }
  find("[data-closes]", HTMLButtonElement, dialog).onclick = () => dialog.close();
  dialog.returnValue = "";
  form.reset();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (!dialog.open) form.reset(); // No password may stay in the page.
      resolve(dialog.returnValue === "done");
    };
  });
}
