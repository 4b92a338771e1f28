// What the service says of itself: its model, and how much it takes in one request.

import { json } from "./api.js";

export const SLOW = "The model runs on the service's own CPU, and takes minutes for a page: about four on two cores.";

export const about = { model: null, mode: null, max_upload_bytes: Infinity, max_batch_files: Infinity };

/** The list says so if the service is out of reach, and an upload says so if it is too large. */
export const learnAbout = () => json("about").then((told) => Object.assign(about, told), () => {});
