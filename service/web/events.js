// Following a job's server-sent events. EventSource cannot send a key, so the stream is read here.

import { call, jobPath, pause } from "./api.js";

const RECONNECT_SECONDS = 2;

/** Gives each event to `tell` until the job ends. A broken stream is taken up where it stopped. */
export async function follow(id, tell, signal) {
  let lastId = "0";
  while (!signal.aborted) {
    try {
      const response = await call(jobPath(id, "/events"), { headers: { "Last-Event-ID": lastId }, signal });
      for await (const frame of frames(response)) {
        lastId = frame.match(/^id: (.*)/m)?.[1] ?? lastId;
        const data = frame.match(/^data: (.*)/m)?.[1];
        const event = data && JSON.parse(data);
        if (event) tell(event);
        if (event?.type === "end") return;
      }
    } catch (error) {
      if (["job_not_found", "key_wrong"].includes(error.code)) return tell({ type: "end" });
    }
    await pause(RECONNECT_SECONDS);
  }
}

async function* frames(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const parts = (rest + chunk.value).split("\n\n");
    rest = parts.pop();
    yield* parts;
  }
}
