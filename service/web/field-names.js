// Names schemas, and the places in their data, as a user would.

/** @typedef {Record<string, unknown>} Schema */

/** @type {Partial<Record<string, string>>} */
const BUILT_IN_SCHEMAS = {
  auto: "Any document",
  invoice: "Invoices",
  receipt: "Receipts",
  bank_statement: "Bank statements",
};

/** @type {Map<string, {list: string, row: string}>} These lists are called the same in any schema with no title. */
const LISTS = new Map([
  ["items", { list: "Lines", row: "Line" }],
  ["lines", { list: "Lines", row: "Line" }],
  ["taxes", { list: "Taxes", row: "Tax line" }],
  ["transactions", { list: "Transactions", row: "Transaction" }],
  ["other_accounts", { list: "Other accounts", row: "Other account" }],
]);
const ABBREVIATIONS = /\b(iban|bic|vat|id|po|sku)\b/g;

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export const isContainer = (value) => value !== null && typeof value === "object";

/** @param {string} pointer */
export const keysOf = (pointer) =>
  pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));

/** @type {(root: unknown, pointer: string) => unknown} */
export const valueAt = (root, pointer) =>
  keysOf(pointer).reduce((parent, key) => (isContainer(parent) ? parent[key] : undefined), root);

/**
 * Names a job's schema, which is a built-in one's name, a user's JSON Schema, or nothing.
 * @param {unknown} schema
 */
export function schemaName(schema) {
  if (typeof schema === "string") return BUILT_IN_SCHEMAS[schema] ?? capitalize(inWords(schema));
  return isContainer(schema) ? (titleOf([schema]) ?? "Your own schema") : "Tables and text";
}

/**
 * Puts a JSON pointer into words, such as "Total" or "Line 3, unit price". A user's schema's titles come first.
 * @param {string} pointer
 * @param {unknown} schema It is the job's.
 */
export const fieldName = (pointer, schema) => capitalize(namesAlong(pointer, schema).join(", "));

/**
 * Names only the last step of a JSON pointer, for a label that stands under its parent's.
 * @param {string} pointer
 * @param {unknown} schema
 */
export const fieldLabel = (pointer, schema) => capitalize(namesAlong(pointer, schema).at(-1) ?? "");

/**
 * @param {string} pointer
 * @param {unknown} root
 */
function namesAlong(pointer, root) {
  const names = [];
  let schemas = expand(root, root);
  /** @type {string | undefined} This is what a row of the last key's list is called. */
  let rowName;
  for (const key of keysOf(pointer)) {
    const properties = schemas.flatMap(({ properties }) => expand(isContainer(properties) && properties[key], root));
    if (/^\d+$/.test(key) && !properties.length) {
      schemas = schemas.flatMap(({ items }) => expand(items, root));
      const noun = titleOf(schemas) ?? rowName;
      if (noun) names.pop();
      names.push(`${noun ?? "row"} ${Number(key) + 1}`);
      rowName = undefined;
    } else {
      schemas = properties;
      const title = titleOf(schemas);
      const known = title ? undefined : LISTS.get(key);
      names.push(title ?? known?.list.toLowerCase() ?? inWords(key));
      rowName = known?.row.toLowerCase();
    }
  }
  return names;
}

/**
 * Returns a schema, and those that it refers to or is made of.
 * @param {unknown} schema
 * @param {unknown} root
 * @param {Set<unknown>} seen
 * @returns {Schema[]}
 */
export function expand(schema, root, seen = new Set()) {
  if (!isContainer(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const { $ref, allOf, anyOf, oneOf } = schema;
  const referred = typeof $ref === "string" && $ref.startsWith("#") && valueAt(root, $ref);
  return [schema, ...[referred, allOf, anyOf, oneOf].flat().flatMap((part) => expand(part, root, seen))];
}

/** @param {Schema[]} schemas */
const titleOf = (schemas) => schemas.flatMap(({ title }) => (typeof title === "string" && title.trim()) || []).at(0);

/**
 * Turns `unit_price` or `unitPrice` into "unit price".
 * @param {string} key
 */
export const inWords = (key) =>
  key
    .replace(/(?<=\p{Ll})\p{Lu}(?=\p{Ll})/gu, (capital) => ` ${capital.toLowerCase()}`)
    .replaceAll("_", " ")
    .replace(ABBREVIATIONS, (word) => word.toUpperCase());

/** @param {string} text */
const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);
