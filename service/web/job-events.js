// Reads a job's server-sent events. EventSource cannot send the API key, so the stream is parsed here.

import { errorCode, jobPath, request, sleep } from "./api.js";

/**
 * @typedef {{type: "running" | "end"}
 *   | {type: "loop", page: number}
 *   | {type: "retry", page: number, round: number, strategy: string}
 *   | {type: "page", page: number, status: Api.Page["status"]}} JobEvent
 */

const RECONNECT_SECONDS = 2;

/**
 * Passes each event to `onEvent` until the job ends. A broken stream is resumed where it stopped.
 * @param {string} jobId
 * @param {(event: JobEvent) => void} onEvent
 * @param {AbortSignal} signal
 */
export async function streamEvents(jobId, onEvent, signal) {
  let lastId = "0";
  while (!signal.aborted) {
    try {
      const response = await request(jobPath(jobId, "/events"), { headers: { "Last-Event-ID": lastId }, signal });
      for await (const frame of readFrames(response)) {
        lastId = frame.match(/^id: (.*)/m)?.[1] ?? lastId;
        const data = frame.match(/^data: (.*)/m)?.[1];
        if (!data) continue;
        /** @type {JobEvent} */
        const event = JSON.parse(data);
        onEvent(event);
        if (event.type === "end") return;
      }
    } catch (error) {
      if (["job_not_found", "key_wrong"].includes(errorCode(error))) return onEvent({ type: "end" });
    }
    await sleep(RECONNECT_SECONDS);
  }
}

/** @param {Response} response */
async function* readFrames({ body }) {
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let remainder = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (remainder + chunk.value).split("\n\n");
    remainder = frames.pop() ?? "";
    yield* frames;
  }
}
