// Splits the files that were added together into requests. They go in one, unless that is over the service's limits.

import { count } from "./display-text.js";
import { serviceInfo } from "./service-info.js";

/**
 * @typedef {object} UploadGroup
 * @property {File[]} files
 * @property {string} name It is shown while the files are uploaded.
 * @property {boolean} isBatch
 * @property {string | null} title It is stored in the batch's metadata.
 */

const OPTIONS_BYTES = 100_000; // This much of each request is kept free for the options.
const PART_HEADER_BYTES = 200; // Each file adds this much to a form, besides its name.
const MAX_ZIP_NAMES_CHARACTERS = 3000; // A batch's metadata may have 16 kB.

/** @param {File} file */
const bytesInForm = (file) => file.size + PART_HEADER_BYTES + 3 * file.name.length;

/**
 * Returns one group for each request. A file that is too large goes alone, so that only it is refused.
 * @param {File[]} files
 * @returns {UploadGroup[]}
 */
export function splitIntoUploads(files) {
  if (files.length === 1) return [singleUpload(files[0])];
  const maxBytes = serviceInfo.max_upload_bytes - OPTIONS_BYTES;
  const fitting = files.filter((file) => bytesInForm(file) <= maxBytes);
  const tooLarge = files.filter((file) => bytesInForm(file) > maxBytes);
  const groups = packInOrder(fitting, maxBytes);
  const folder = commonFolder(files);
  const overallName = folder ?? count(files.length, "file");
  const batches = groups.map((group, index) => {
    const title = groups.length > 1 ? `${overallName}, part ${index + 1} of ${groups.length}` : folder;
    return { files: group, name: title ?? count(group.length, "file"), isBatch: true, title };
  });
  return [...batches, ...tooLarge.map(singleUpload)];
}

/**
 * Returns the names of the zips and mails among these files, which no job keeps, as one text by which a search finds the batch.
 * @param {File[]} files
 */
export function zipNames(files) {
  const names = files.filter(holdsFiles).map((file) => file.name);
  return [...names.join(", ")].slice(0, MAX_ZIP_NAMES_CHARACTERS).join("");
}

/** @param {File} file */
const holdsFiles = (file) => /\.(zip|eml)$/i.test(file.name);

/** @param {File} file */
function singleUpload(file) {
  const isBatch = holdsFiles(file);
  return { files: [file], name: file.name, isBatch, title: isBatch ? file.name : null };
}

/**
 * @param {File[]} files
 * @param {number} maxBytes
 */
function packInOrder(files, maxBytes) {
  /** @type {File[][]} */
  const groups = [];
  let freeBytes = 0;
  for (const file of files) {
    const group = groups.at(-1);
    if (group && bytesInForm(file) <= freeBytes && group.length < serviceInfo.max_batch_files) group.push(file);
    else {
      groups.push([file]);
      freeBytes = maxBytes;
    }
    freeBytes -= bytesInForm(file);
  }
  return groups;
}

/** @param {File[]} files */
function commonFolder(files) {
  const [top] = files[0].name.split("/");
  return files.every((file) => file.name.startsWith(`${top}/`)) ? top : null;
}
