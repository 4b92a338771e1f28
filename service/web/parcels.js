// Sharing a drop out among requests: one, unless it is more than the service takes at once.

import { about } from "./about.js";
import { count } from "./words.js";

const FIELDS_BYTES = 100_000; // kept free for the options
const HEADER_BYTES = 200; // of each file in a form, besides its name

const isZip = (file) => /\.zip$/i.test(file.name);

const weight = (file) => file.size + HEADER_BYTES + 3 * file.name.length;

/** Each has its `files`, a `name` to show, whether it `isBatch`, and any `title` for the batch. */
export function parcels(files) {
  const room = about.max_upload_bytes - FIELDS_BYTES;
  const groups = packed(files.filter((file) => weight(file) <= room), room);
  const tooLarge = files.filter((file) => weight(file) > room);
  const folder = commonFolder(files);
  const whole = folder ?? count(files.length, "file");
  const batch = (group, at) => {
    const title = groups.length > 1 ? `${whole}, part ${at + 1} of ${groups.length}` : folder;
    return { files: group, name: title ?? count(group.length, "file"), isBatch: true, title };
  };
  return files.length === 1 ? [alone(files[0])] : [...groups.map(batch), ...tooLarge.map(alone)];
}

const alone = (file) => ({ files: [file], name: file.name, isBatch: isZip(file), title: isZip(file) && file.name });

function packed(files, room) {
  const groups = [];
  let left = -1;
  for (const file of files) {
    if (weight(file) > left || groups.at(-1).length >= about.max_batch_files) {
      groups.push([]);
      left = room;
    }
    groups.at(-1).push(file);
    left -= weight(file);
  }
  return groups;
}

function commonFolder(files) {
  const [top] = files[0].name.split("/");
  return files.every((file) => file.name.startsWith(`${top}/`)) ? top : null;
}
