// Correcting a cell or a passage in place.

import { fill, h } from "./dom.js";
import { trouble } from "./words.js";

/** Enter, F2 or a double click opens `node` for typing. `save(text)` is to draw it afresh, or throw. */
export function editable(node, text, save) {
  const begin = (event) => {
    if (node.querySelector(".editor")) return;
    event.preventDefault();
    edit(node, text, save);
  };
  node.addEventListener("dblclick", begin);
  node.addEventListener("keydown", (event) => ["Enter", "F2"].includes(event.key) && !event.repeat && begin(event));
  return node;
}

/** What is typed in `box` and not yet sent, if it is an editor. */
export const draftOf = (box) =>
  box.matches(".editor:read-write") && { text: box.value, selection: [box.selectionStart, box.selectionEnd] };

export function reopen(node, { text, selection }) {
  node.dispatchEvent(new MouseEvent("dblclick"));
  const box = node.querySelector(".editor");
  if (box) Object.assign(box, { value: text }).setSelectionRange(...selection);
}

/** As in a spreadsheet, leaving the box saves a change. Enter saves even the same text, which settles a dispute. */
function edit(node, text, save) {
  const before = [...node.childNodes];
  const box = h("textarea", { class: "editor", rows: 1, dir: "auto", "aria-label": "Correction" }, text);
  const alert = h("small", { class: "notice bad", role: "alert", hidden: true });
  const isChanged = () => box.value !== box.defaultValue;
  const isLeft = () => box.isConnected && document.activeElement !== box;

  function end() {
    if (document.activeElement === box) node.focus();
    fill(node, before);
  }

  async function commit() {
    if (box.readOnly) return;
    box.readOnly = true;
    try {
      await save(box.value);
    } catch (error) {
      fill(alert, "Not saved. ", trouble(error)).hidden = false;
    }
    box.readOnly = false;
  }

  // Chromium also blurs a box that is being removed, so this waits to see whether it is still there.
  box.onblur = () => setTimeout(() => isLeft() && (isChanged() ? commit() : end()));
  box.onkeydown = (event) => {
    event.stopPropagation(); // letters and arrows are the page's shortcuts too
    if (event.key === "Escape") end();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (event.repeat) return;
    if (isChanged() || node.classList.contains("disputed")) commit();
    else end();
  };
  fill(node, box, alert);
  box.focus();
  box.select();
}
