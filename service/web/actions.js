// What can be done to a job: cancel, retry, delete and download.

import { call, isUnfinished, jobPath } from "./api.js";
import { ask } from "./dialogs.js";
import { button, byId } from "./dom.js";
import { downloadMenu } from "./downloads.js";
import { tell } from "./tray.js";

export function actions(job, result, { onChanged, onDeleted }) {
  async function cancel() {
    await call(jobPath(job.id, "/cancel"), { method: "POST" }).catch(
      (error) => error.code === "job_finished" || tell("The job was not cancelled", error),
    );
    onChanged();
  }

  async function retry() {
    const send = (form) => call(jobPath(job.id, "/retry"), { method: "POST", body: new FormData(form) });
    if (await ask("retry-dialog", send)) onChanged();
  }

  async function erase() {
    byId("delete-dialog").querySelector("bdi").textContent = job.file.name;
    if (await ask("delete-dialog", () => call(jobPath(job.id), { method: "DELETE" }))) onDeleted();
  }

  const isFilled = !result?.extraction || result.extraction.status === "complete";
  const isWhole = job.state === "done" && job.result_status !== "partial" && isFilled;
  return [
    isUnfinished(job) ? button("Cancel", cancel) : !isWhole && button("Retry", retry),
    button("Delete", erase),
    !isUnfinished(job) && result && downloadMenu(job),
  ];
}
