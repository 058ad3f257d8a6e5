// Draws a page with its boxes and turns the pointer's drags into quads. It keeps no edits.
import { axes, bounds, isBox, moved, rectangle, stretched, within } from "./boxes.js";
import { $, $$, element } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
// A click that slips by fewer screen pixels than this is still a click.
const SLIP = 4;
const [view, paper, loupe] = [$("#window"), $("#paper"), $("#loupe")];
const handles = $$("#handles span");

let page, chosen;
let drawn = [];

export function showPage(task) {
  page = task;
  $("#scan").replaceChildren(task?.picture ?? "");
  $("canvas", loupe).getContext("2d").reset();
  $("#paper svg").setAttribute("viewBox", `0 0 ${task?.width ?? 1} ${task?.height ?? 1}`);
  paper.style.aspectRatio = task ? `${task.width} / ${task.height}` : "";
  task?.decoded.then(() => page === task && chosen && magnify(chosen));
}

// Words never change in place, so only those that are new objects need drawing again.
export function draw(words, at) {
  for (const list of [$("#boxes"), $("#transcript")]) while (list.children.length > words.length) list.lastChild.remove();
  const [boxes, spans] = [$$("#boxes > *"), $$("#transcript > *")];
  words.forEach((word, index) => {
    if (word === drawn[index]) return;
    const box = boxes[index] ?? $("#boxes").appendChild(document.createElementNS(SVG, "polygon"));
    const span = spans[index] ?? $("#transcript").appendChild(element("bdi"));
    const state = !word.text && !word.flag ? "wanting" : word.isSeen ? "seen" : "";
    box.setAttribute("points", word.quad.join(" "));
    span.textContent = word.text || (word.flag ? "⚑" : "…");
    for (const part of [box, span]) Object.assign(part.dataset, { index, state });
  });
  drawn = words;
  $("#transcript .current")?.classList.remove("current");
  $("#transcript").children[at]?.classList.add("current");
  outline(words[at]?.quad);
}

function outline(quad) {
  chosen = quad;
  $("#outline").setAttribute("points", quad?.join(" ") ?? "");
  loupe.hidden = $("#handles").hidden = !quad;
  if (!quad) return;
  const put = (part, [x, y]) => {
    part.style.setProperty("--x", `${(100 * x) / page.width}%`);
    part.style.setProperty("--y", `${(100 * y) / page.height}%`);
  };
  const [left, , , bottom] = bounds(quad);
  handles.forEach((handle, corner) => put(handle, quad[corner]));
  put(loupe, [left, bottom]);
  magnify(quad);
}

// The box as the model will get it: level, and the way up that its corners say.
function magnify(quad) {
  const canvas = $("canvas", loupe);
  const pen = canvas.getContext("2d");
  const { along, width, height } = axes(quad);
  const scale = Math.min((0.95 * canvas.width) / width, (0.75 * canvas.height) / height);
  pen.reset();
  if (!page.picture.complete) return;
  pen.translate((canvas.width - scale * width) / 2, (canvas.height - scale * height) / 2);
  pen.save();
  pen.scale(scale, scale);
  pen.rotate(-Math.atan2(along[1], along[0]));
  pen.drawImage(page.picture, -quad[0][0], -quad[0][1], page.width, page.height);
  pen.restore();
  pen.rect(0, 0, scale * width, scale * height);
  pen.rect(-canvas.width, -canvas.height, 2 * canvas.width, 2 * canvas.height);
  pen.fillStyle = "rgb(228 228 224 / 0.75)";
  pen.fill("evenodd");
}

export function reveal() {
  const parts = [$("#transcript .current"), !loupe.hidden && $("#outline"), loupe];
  for (const part of parts) if (part) part.scrollIntoView({ block: "nearest", inline: "nearest", container: "nearest" });
}

// Calls `select(index)`, `reshape(quad)` for the selected box, and `add(quad)`.
export function watchPointer({ select, reshape, add }) {
  const pointOf = ({ clientX, clientY }) => {
    const { left, top, width } = paper.getBoundingClientRect();
    const clamp = (offset, most) => Math.min(Math.max((offset * page.width) / width, 0), most);
    return [clamp(clientX - left, page.width), clamp(clientY - top, page.height)];
  };
  const isGrip = (target) => target.matches("#outline, #handles span");
  // A finger scrolls the page, unless it lands on the selected box.
  paper.addEventListener("touchstart", (event) => isGrip(event.target) && event.preventDefault(), { passive: false });
  for (const list of [$("#boxes"), $("#transcript")]) {
    list.addEventListener("click", ({ target }) => target.dataset.index && select(Number(target.dataset.index)));
  }

  paper.addEventListener("pointerdown", (down) => {
    const { target } = down;
    if (down.button || !page || loupe.contains(target) || (down.pointerType === "touch" && !isGrip(target))) return;
    const from = pointOf(down);
    const corner = handles.indexOf(target);
    const isNew = !isGrip(target) && !target.dataset.index;
    if (target.dataset.index) select(Number(target.dataset.index), { stay: true });
    const before = chosen;
    let quad;

    const dragging = new AbortController();
    const on = (type, listener) => addEventListener(type, listener, { signal: dragging.signal });
    on("pointermove", (move) => {
      if (!quad && Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < SLIP) return;
      const to = pointOf(move);
      const by = [to[0] - from[0], to[1] - from[1]];
      if (isNew) quad = rectangle(...bounds([from, to]));
      else quad = corner < 0 ? within(moved(before, by), page) : stretched(before, corner, by);
      if (isBox(quad)) outline(quad);
    });
    const drop = ({ type }) => {
      dragging.abort();
      if (type === "pointerup" && quad && isBox(quad)) (isNew ? add : reshape)(quad);
      else outline(before);
    };
    on("pointerup", drop);
    on("pointercancel", drop);
  });
}

export const paperFocus = () => (loupe.hidden ? view : $("#answer")).focus({ preventScroll: true });
