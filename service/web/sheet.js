// The page's image, and what is drawn over it.

import { pause } from "./api.js";
import { button, fill, h, reveal, svg } from "./dom.js";
import { trouble } from "./words.js";

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8]; // of the pane's width
const CLOSEST = 3; // the zoom at which a small place is shown
const FILLS = 0.9; // of the pane's width: the most that an enlarged place takes
const CLEAR = 0.003; // of the page's width: how far its frame keeps from the writing
const SETTLE_SECONDS = 0.12; // pages that are only passed through are not rendered

const place = ([x0, y0, x1, y1]) => ({ x: x0, y: y0, width: x1 - x0, height: y1 - y0 });
const rect = (bbox, attributes) => svg("rect", { ...place(bbox), ...attributes });
const rects = (boxes, name) =>
  boxes.length > 0 &&
  svg(
    "g",
    { class: name },
    boxes.map((bbox) => rect(bbox)),
  );

const LEGEND = {
  whited: "Whited out",
  added: "Added",
  sent: "Sent",
  loop: "Loop",
  unread: "Unread",
  disputed: "To check",
};

export class Sheet {
  #page = null;
  #wanted = null;
  #zoom = ZOOMS.indexOf(1);
  #turns = 0; // quarters, clockwise
  #image = h("img");
  #message = h("p", { class: "message" });
  #marks = svg("g");
  #lit = svg("rect", { class: "lit", visibility: "hidden" });
  #overlay = svg("svg", { preserveAspectRatio: "none", "aria-hidden": "true" }, this.#marks, this.#lit);
  #leaf = h("div", { class: "leaf" }, this.#image, this.#overlay);
  #paper = h("div", { class: "paper" }, this.#leaf);
  #frame = h("div", { class: "frame", tabindex: 0, role: "group", "aria-label": "The page" }, this.#paper);
  #legend = h("div", { class: "legend" });
  #hide = button("Hide marks", () => this.#toggleMarks(), { class: "plain" });
  #tools = h(
    "div",
    { class: "tools" },
    this.#legend,
    this.#hide,
    button("Turn", () => this.#turn(), { class: "plain" }),
  );
  node = h("div", { class: "sheet" }, this.#frame, this.#message, this.#tools);

  /**
   * `onPoint(x, y, isClick)` is given places on the page, and no place when the pointer leaves.
   * A sheet with nothing to point at stands alone, and has its own buttons to zoom.
   */
  constructor(images, onPoint) {
    this.images = images;
    if (!onPoint) {
      const zoom = (label, way) => button(label, () => this.zoom(way), { class: "plain" });
      this.#tools.append(zoom("Zoom out", -1), zoom("Zoom in", 1));
      return;
    }
    const point = (isClick) => (event) => {
      const [x, y] = [event.offsetX / this.#leaf.clientWidth, event.offsetY / this.#leaf.clientHeight];
      onPoint(x * this.#page.width, y * this.#page.height, isClick);
    };
    this.#overlay.onmousemove = point(false);
    this.#overlay.onclick = point(true);
    this.#overlay.onmouseleave = () => onPoint();
  }

  /** With a `step`, the page as that step left it. */
  show({ page, parts, notes }, step) {
    if (page.number !== this.#page?.number) this.#frame.scrollTo(0, 0);
    this.#page = page;
    this.#overlay.setAttribute("viewBox", `0 0 ${page.width} ${page.height}`);
    fill(this.#marks, step ? stepMarks(page, step) : resultMarks(page, parts, notes));
    const drawn = Object.entries(LEGEND).filter(([name]) => this.#marks.querySelector(`.${name}`));
    fill(
      this.#legend,
      drawn.map(([name, label]) => h("span", { class: `key-${name}` }, label)),
    );
    this.showImage();
  }

  /** The page, or in its place the image that an attempt sent. */
  async showImage(attempt) {
    const { number } = this.#page;
    const isPage = attempt == null;
    const wanted = isPage ? `Page ${number}` : `What request ${attempt + 1} sent to the model`;
    this.node.classList.toggle("is-request", !isPage);
    this.#shape(isPage);
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    this.#image.hidden = true;
    fill(this.#message, "Loading the page…");
    if (!this.images.has(number, attempt)) await pause(SETTLE_SECONDS);
    if (wanted !== this.#wanted) return;
    const [src, error] = await this.images.url(number, attempt).then(
      (url) => [url],
      (error) => [null, error],
    );
    if (wanted !== this.#wanted) return;
    fill(this.#message, error && trouble(error));
    if (error) this.#wanted = null;
    else Object.assign(this.#image, { src, alt: wanted, hidden: false });
  }

  light(bbox, scrolls) {
    this.#lit.setAttribute("visibility", bbox ? "visible" : "hidden");
    if (!bbox) return;
    for (const attribute of Object.entries(place(bbox))) this.#lit.setAttribute(...attribute);
    if (scrolls) reveal(this.#lit, this.#frame);
  }

  /** Frame a place, in the middle and enlarged as far as it fits. Without one, the whole width. */
  enlarge(bbox) {
    const { width, height } = this.#page;
    const box = bbox ?? [0, 0, width, height];
    const [across, size] = this.#turns % 2 ? [box[3] - box[1], height] : [box[2] - box[0], width];
    const fits = ZOOMS.findLastIndex((zoom) => zoom <= Math.max(1, Math.min(CLOSEST, (FILLS * size) / across)));
    this.zoom(fits - this.#zoom);
    this.light(bbox?.map((side, at) => side + (at < 2 ? -CLEAR : CLEAR) * width));
    if (!bbox) return this.#frame.scrollTo(0, 0);
    const [lit, frame] = [this.#lit.getBoundingClientRect(), this.#frame.getBoundingClientRect()];
    const above = Math.max(0, frame.height - lit.height) / 2;
    this.#frame.scrollBy((lit.left + lit.right - frame.left - frame.right) / 2, lit.top - frame.top - above);
  }

  zoom(way) {
    const [frame, before] = [this.#frame, ZOOMS[this.#zoom]];
    const [x, y] = [frame.scrollLeft + frame.clientWidth / 2, frame.scrollTop + frame.clientHeight / 2];
    this.#zoom = Math.max(0, Math.min(this.#zoom + way, ZOOMS.length - 1));
    const scale = ZOOMS[this.#zoom] / before;
    this.#paper.style.width = `${100 * ZOOMS[this.#zoom]}%`;
    frame.scrollTo(x * scale - frame.clientWidth / 2, y * scale - frame.clientHeight / 2);
    this.#keepLitInView();
  }

  #turn() {
    this.#turns = (this.#turns + 1) % 4;
    this.#shape(true);
    this.#keepLitInView();
  }

  #shape(isPage) {
    const { width, height } = this.#page;
    const sides = this.#turns % 2 ? [height, width] : [width, height];
    this.#paper.style.aspectRatio = isPage ? sides.join(" / ") : "";
    this.#paper.dataset.turns = isPage ? this.#turns : 0;
  }

  #toggleMarks() {
    fill(this.#hide, this.node.classList.toggle("is-bare") ? "Show marks" : "Hide marks");
  }

  #keepLitInView() {
    if (this.#lit.getAttribute("visibility") === "visible") reveal(this.#lit, this.#frame);
  }
}

function resultMarks(page, parts, notes) {
  const regions = parts.flatMap(({ table }) => table.regions.filter((region) => region.page === page.number));
  const boxes = (items) => items.map((item) => item.bbox).filter(Boolean);
  return [
    rects(boxes(regions), "outline"),
    !page.error && rects(boxes(page.unread), "unread"),
    rects(boxes(notes), "disputed"),
  ];
}

function stepMarks(page, { attempts, masked, areas }) {
  const earlier = masked.map((bbox) => rect(bbox, { fill: "black" }));
  const whole = [0, 0, page.width, page.height];
  const pieces = attempts.filter(({ strategy }) => strategy !== "page" && strategy !== "mask");
  const loops = attempts.filter(({ loop }) => loop).map(({ loop, region }) => loop.bbox ?? region);
  return [
    svg("mask", { id: "not-before" }, rect(whole, { fill: "white" }), earlier),
    svg("g", { mask: "url(#not-before)" }, rects(areas ?? [], "added")),
    rects(masked, "whited"),
    rects(
      pieces.map((attempt) => attempt.region),
      "sent",
    ),
    rects(loops, "halo"),
    rects(loops, "loop"),
  ];
}
