// Draws a page with its words and values, and the list of fields beside it. It keeps no edits.
import { $, element } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const SURE = 0.9;
const [paper, loupe] = [$("#paper"), $("#loupe")];
let page;

function rectangle([left, top, right, bottom], data = {}) {
  const shape = document.createElementNS(SVG, "polygon");
  shape.setAttribute("points", [left, top, right, top, right, bottom, left, bottom].join(" "));
  Object.assign(shape.dataset, data);
  return shape;
}

const stateOf = (entry) => (entry.isSeen ? "seen" : entry.text && entry.confidence < SURE ? "wanting" : "suggested");

export function showPage(task) {
  page = task;
  $("#scan").replaceChildren(task?.picture ?? "");
  $("#paper svg").setAttribute("viewBox", `0 0 ${task?.width ?? 1} ${task?.height ?? 1}`);
  paper.style.aspectRatio = task ? `${task.width} / ${task.height}` : "";
  $("#words").replaceChildren(...(task?.words ?? []).map((word, index) => rectangle(word.box, { word: index })));
}

// `box` is outlined. It is the current entry's, or else the match that Enter would take.
export function draw(entries, at, box) {
  const placed = entries.filter((entry) => entry.box && entry.text);
  $("#boxes").replaceChildren(...placed.map((entry) => rectangle(entry.box, { state: stateOf(entry) })));
  $("#entries").replaceChildren(
    ...entries.map((entry, index) => {
      const isFirst = entries[index - 1]?.field !== entry.field;
      const text = element("bdi", {}, entry.text || (isFirst ? "none" : "another"));
      const row = element("li", {}, element("span", {}, isFirst ? entry.field : ""), text);
      Object.assign(row.dataset, { index, state: entry.text ? stateOf(entry) : "empty" });
      if (index === at) row.ariaCurrent = "true";
      return row;
    }),
  );
  $("#outline").setAttribute("points", box ? rectangle(box).getAttribute("points") : "");
  magnify(box);
}

function magnify(box) {
  const canvas = $("canvas", loupe);
  const pen = canvas.getContext("2d");
  pen.reset();
  canvas.box = box;
  if (!box || !page) return;
  if (!page.picture.complete) return void page.decoded.then(() => canvas.box === box && page?.picture.complete && magnify(box));
  const [width, height] = [box[2] - box[0], box[3] - box[1]];
  const scale = Math.min((0.95 * canvas.width) / width, (0.75 * canvas.height) / height);
  pen.translate((canvas.width - scale * width) / 2, (canvas.height - scale * height) / 2);
  pen.drawImage(page.picture, -scale * box[0], -scale * box[1], scale * page.width, scale * page.height);
  pen.rect(0, 0, scale * width, scale * height);
  pen.rect(-canvas.width, -canvas.height, 2 * canvas.width, 2 * canvas.height);
  pen.fillStyle = "rgb(228 228 224 / 0.75)";
  pen.fill("evenodd");
}

export function reveal() {
  const parts = [$("#entries [aria-current]"), $("#outline").getAttribute("points") && $("#outline"), loupe];
  for (const part of parts) if (part) part.scrollIntoView({ block: "nearest", inline: "nearest", container: "nearest" });
}

// Calls `pickWord(index, extends)` and `select(index)`.
export function watchPointer({ pickWord, select }) {
  $("#words").addEventListener("click", ({ target, shiftKey }) => pickWord(Number(target.dataset.word), shiftKey));
  $("#entries").addEventListener("click", ({ target }) => target.closest("li") && select(Number(target.closest("li").dataset.index)));
}
