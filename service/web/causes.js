// Why a page or an extraction failed, without the model server's address, which is no business of a reader's.

import { trouble } from "./words.js";

const OF_THE_MODEL = {
  model_unreachable: "The model could not be reached.",
  model_error: "The model failed, or did not answer.",
  model_unauthorized: "The model's server refused this service's key.",
  model_not_found: "The model's server does not have the model.",
};
const ADDRESS = /(?: at)? ?\bhttps?:\/\/\S*[^\s.,:;)]/g;

export const cause = (problem) => OF_THE_MODEL[problem.code] ?? trouble(problem).replace(ADDRESS, "");
