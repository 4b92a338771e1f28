// Moves the blocks of #flow onto pages of a fixed size, and measures every table and cell in points.
// The browser is left no breaks to choose, so the PDF has what was measured. Returns null if something cannot fit.
(pageWidth) => {
  const SMALLEST_TYPE = 6; // points
  const SLACK = 1; // pixels
  const FEWEST_ROWS = 2; // left on a page by a table that splits
  const rect = (node) => node.getBoundingClientRect();
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const typeSize = (node) => Math.round(parseFloat(getComputedStyle(node).fontSize) * 75) / 100;
  const isTooWide = (table) => rect(table).width > rect(table.parentNode).width + SLACK;
  const overflows = (block) => rect(block).bottom > rect(block.parentNode).bottom + SLACK;

  function addPage() {
    document.body.append(document.querySelector("template").content.cloneNode(true));
    return all(".frame", document.body.lastElementChild);
  }

  function shrinkTables(block) {
    for (const table of all("table", block)) {
      while (isTooWide(table) && typeSize(table) > SMALLEST_TYPE) {
        table.style.fontSize = `${Math.max(SMALLEST_TYPE, typeSize(table) - 0.5)}pt`;
      }
    }
  }

  // Leaves the rows that fit, and returns a block with the others in columns of the same widths.
  function splitTable(block, table) {
    const rows = [...table.tBodies[0].rows];
    const limit = rect(block.parentNode).bottom - 4 * SLACK;
    const at = rows.findLastIndex((row) => row.matches(".may-break") && rect(row).top < limit);
    if (at < FEWEST_ROWS) return null;
    const widths = all("col", table).map((col) => rect(col).width);
    const whole = widths.reduce((a, b) => a + b);
    all("col", table).forEach((col, i) => (col.style.width = `${(100 * widths[i]) / whole}%`));
    const rest = block.cloneNode(false);
    const copy = rest.appendChild(table.cloneNode(true));
    copy.tBodies[0].replaceChildren(...rows.slice(at));
    if (!table.matches(".head-repeats")) copy.deleteTHead();
    return rest;
  }

  // Leaves the words that fit, and returns a paragraph with the others.
  function splitProse(block) {
    const words = block.textContent.split(" ");
    let kept = words.length;
    while (kept && overflows(block)) block.textContent = words.slice(0, --kept).join(" ");
    if (!kept) block.remove();
    const rest = block.cloneNode(false);
    rest.textContent = words.slice(kept).join(" ");
    return rest;
  }

  // Returns what must go in the next frame.
  function split(block) {
    if (block.matches(".prose")) return splitProse(block);
    const table = block.querySelector(":scope > .splits");
    const rest = table && splitTable(block, table);
    if (!rest) block.remove();
    return rest ?? block;
  }

  // Repeats a leader's mark as often as it fits before the edge of its cell.
  function fillLeader(leader) {
    leader.textContent = leader.dataset.mark;
    const { left, width } = rect(leader);
    const count = Math.floor((rect(leader.parentNode).right - left + SLACK) / width);
    leader.textContent = leader.dataset.mark.repeat(Math.max(0, count));
    leader.style.right = 0;
  }

  function paginate() {
    const flow = document.querySelector("#flow");
    const queue = [...flow.children].filter((block) => block.textContent || block.querySelector("svg"));
    flow.remove();
    let frames = addPage();
    while (queue.length) {
      const block = queue.shift();
      const across = block.matches(".across");
      (across ? document.querySelector("header") : frames[0]).append(block);
      shrinkTables(block);
      if (across || !overflows(block)) continue;
      const rest = split(block);
      if (!frames.shift().children.length) return false;
      if (!frames.length && queue.concat(rest).every((left) => left.matches(".optional"))) break;
      if (!frames.length) frames = addPage();
      queue.unshift(rest);
    }
    all(".page").forEach((page, i, pages) => {
      for (const span of all(".page-number", page)) span.textContent = `${i + 1} / ${pages.length}`;
    });
    all(".leader").forEach(fillLeader);
    // A divider is cut to one line, since clipped text would still be in the PDF.
    for (const divider of all(".divider")) {
      while (divider.scrollHeight > divider.clientHeight * 1.5) divider.textContent = divider.textContent.slice(0, -1);
    }
    return !all("table").some(isTooWide) && all(".frame").every((frame) => frame.scrollWidth <= frame.clientWidth + SLACK);
  }

  if (!paginate()) return null;
  const pages = all(".page");
  const scale = pageWidth / rect(pages[0]).width;

  function place(node, box = rect(node)) {
    const page = node.closest(".page");
    const { left, top } = rect(page);
    const sides = [box.left - left, box.top - top, box.right - left, box.bottom - top];
    return { page: pages.indexOf(page) + 1, bbox: sides.map((side) => Math.round(side * scale * 100) / 100) };
  }

  function textBox(cell) {
    const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
    const boxes = [];
    while (walker.nextNode()) {
      if (walker.currentNode.parentNode.matches(".leader")) continue;
      const range = new Range();
      range.selectNodeContents(walker.currentNode);
      boxes.push(rect(range));
    }
    if (!boxes.length) return null;
    const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
    return place(cell, { left, top, right, bottom }).bbox;
  }

  return {
    height: Math.ceil(rect(pages[0]).height * scale),
    pages: pages.length,
    parts: all("table").map((table) => ({ table: Number(table.dataset.table), ...place(table), size: typeSize(table) })),
    cells: all("td[data-cell]").map((cell) => ({
      at: cell.dataset.cell.split(",").map(Number),
      ...place(cell),
      text_bbox: textBox(cell),
    })),
  };
}
