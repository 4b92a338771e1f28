// Holds the boundaries and kinds of a file's documents while a reviewer changes them.

import { documentAt } from "./documents.js";

/** @import { FileDocument, Kind } from "./documents.js" */
/** @typedef {{kind: Kind, pages: number[]}} DraftDocument */

/** @param {{kind?: Kind, pages: number[]}} doc */
const identity = ({ kind, pages }) => `${kind} ${pages}`;

/** @type {(some: {kind?: Kind, pages: number[]}[], others: {kind?: Kind, pages: number[]}[]) => boolean} */
export const areSameDocuments = (some, others) => some.map(identity).join(";") === others.map(identity).join(";");

export class DocumentsDraft {
  #saved;
  /** @type {DraftDocument[][]} These are the versions that Undo goes back to. */
  #earlier = [];
  /** @type {DraftDocument[]} */
  documents;

  /** @param {FileDocument[]} saved */
  constructor(saved) {
    this.#saved = new Map(saved.map((doc) => [identity(doc), doc]));
    this.documents = saved.map(({ kind = "other", pages }) => ({ kind, pages }));
  }

  get isChanged() {
    return !areSameDocuments(this.documents, [...this.#saved.values()]);
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /** These are the saved documents whose pages or kind have changed, so that their values will be read again. */
  get replaced() {
    const kept = new Set(this.documents.map(identity));
    return [...this.#saved.values()].filter((doc) => !kept.has(identity(doc)));
  }

  /**
   * Returns the saved document that has the same pages and kind, if there is one.
   * @param {DraftDocument} doc
   */
  savedAs(doc) {
    return this.#saved.get(identity(doc));
  }

  /** @param {number} pageNumber It becomes the first page of a new document of the same kind. */
  splitBefore(pageNumber) {
    const doc = documentAt(this.documents, pageNumber);
    const at = doc.pages.indexOf(pageNumber);
    if (at < 1) return;
    this.#replace(doc, 1, { ...doc, pages: doc.pages.slice(0, at) }, { ...doc, pages: doc.pages.slice(at) });
  }

  /** @param {number} pageNumber Its document becomes the end of the one before. */
  joinWithPrevious(pageNumber) {
    const doc = documentAt(this.documents, pageNumber);
    const previous = this.documents[this.documents.indexOf(doc) - 1];
    if (previous) this.#replace(previous, 2, { ...previous, pages: [...previous.pages, ...doc.pages] });
  }

  /**
   * @param {number} pageNumber
   * @param {Kind} kind
   */
  setKind(pageNumber, kind) {
    const doc = documentAt(this.documents, pageNumber);
    if (kind !== doc.kind) this.#replace(doc, 1, { ...doc, kind });
  }

  undo() {
    this.documents = this.#earlier.pop() ?? this.documents;
  }

  /**
   * @param {DraftDocument} first
   * @param {number} total It is how many documents are replaced.
   * @param {DraftDocument[]} replacements
   */
  #replace(first, total, ...replacements) {
    this.#earlier.push(this.documents);
    this.documents = this.documents.toSpliced(this.documents.indexOf(first), total, ...replacements);
  }
}
