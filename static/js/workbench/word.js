// One crop at a time: typed in a field, or, where the page has none, only flagged.
import * as bench from "./bench.js";
import { $, $$, element, fitText, frame, picture, write } from "./dom.js";
import { tidy } from "./rules.js";

const RECENT = 6;
const field = $("#answer");
const rows = new Map();
let task, turn;

function show([next]) {
  task = next;
  turn = task?.draft?.detail?.turn ?? 0;
  if (task) frame($("#stage"), task.picture, turn);
  else $("#stage").replaceChildren();
  $("#context")?.replaceChildren(...(task ? line(task) : []));
  if ($("#page")) showPage(task?.page);
  listRecent();
  showEarlierFlag();
  if (!field) return;
  field.defaultValue = task?.revision ? (task.draft.text ?? "") : (task?.suggestion ?? "");
  field.value = task?.draft?.text ?? field.defaultValue;
  field.ariaInvalid = null;
  fitText(field);
  if (field.value === field.defaultValue) field.select();
}

// An answer without text would look like no answer at all, so it is named, and Enter keeps it.
const isKeptByEnter = () => task?.revision && (!field || (task.draft.flag && !field.value));

function showEarlierFlag() {
  const earlier = task?.revision ? (task.draft.flag ?? "") : null;
  for (const button of $$("[data-command=flag], [data-command=fine]")) button.ariaPressed = earlier === null ? null : button.value === earlier;
  const name = bench.setup.flags[earlier] ?? "Nothing wrong";
  if (earlier || (earlier === "" && !field)) bench.remark(`You answered “${name}”. Enter keeps that.`, "info");
  if (field) return void (field.placeholder = earlier ? name : "");
  write($("#entry .primary").firstChild, earlier === null ? name : `Keep “${name}”`);
  $("[data-command=fine]").hidden = earlier === null;
}

// The whole page, scrolled so that the line that is being typed is in view and outlined.
function showPage(page) {
  $("#page").hidden = !page;
  if ($("#page .scan").firstChild !== page?.picture) $("#page .scan").replaceChildren(page?.picture ?? "");
  if (!page) return;
  $("#page .paper").style.aspectRatio = `${page.width} / ${page.height}`;
  $("#page svg").setAttribute("viewBox", `0 0 ${page.width} ${page.height}`);
  $("#page polygon").setAttribute("points", page.quad.join(" "));
  const middle = (page.quad[0][1] + page.quad[2][1]) / 2;
  $("#page").scrollTop = (middle / page.height) * $("#page .paper").offsetHeight - $("#page").clientHeight / 2;
}

function line({ before = [], image, after = [] }) {
  const pictures = [...before, image, ...after].map((source) => picture(source));
  pictures[before.length].className = "current";
  return pictures;
}

function rowFor(screen) {
  const [{ image, draft }] = screen;
  const said = draft.text ? element("bdi", { className: "mono" }, draft.text) : element("i", {}, bench.setup.flags[draft.flag] ?? "Nothing wrong");
  const button = element("button", { type: "button", onclick: () => bench.takeBack(screen) }, picture(image, "Change"), said);
  return element("li", {}, button);
}

// Rows that stay are left in place, so that their pictures are not decoded again.
function listRecent() {
  const recent = bench.history().slice(-RECENT);
  for (const [screen, row] of rows) {
    if (recent.includes(screen)) continue;
    row.remove();
    rows.delete(screen);
  }
  recent.forEach((screen, at) => {
    if (rows.has(screen)) return;
    rows.set(screen, rowFor(screen));
    $("#recent ol").insertBefore(rows.get(screen), rows.get(recent[at - 1]) ?? null);
  });
  $("#recent").hidden = !recent.length;
}

const commands = {
  answer() {
    if (isKeptByEnter()) return bench.skip(task);
    if (!field) return commands.fine();
    const text = tidy(field.value);
    if (bench.refuses(text)) field.ariaInvalid = "true";
    else bench.answer([{ text, detail: turn ? { turn } : null }]);
  },
  fine: () => bench.answer([{}]),
  flag(flag) {
    if (field && bench.refusesFlag(field)) return;
    bench.flagged(flag, { image: task.image, turn }, (reply) => bench.answer([reply]));
  },
  clear() {
    field.value = "";
    typed();
  },
  turn() {
    turn = bench.nextTurn(turn);
    frame($("#stage"), task.picture, turn);
    keepDraft();
  },
  undo: (_, event) => bench.undoUnlessTyping(field, event),
};

function typed() {
  if (!task) return;
  if (field.ariaInvalid || !field.value) bench.remark("");
  field.ariaInvalid = null;
  fitText(field);
  keepDraft();
}

// A suggestion that has not been touched is not the person's own, and is left out.
function keepDraft() {
  const text = field && field.value !== field.defaultValue ? field.value : undefined;
  if (!task.revision) bench.keepDraft(task, { text, detail: { turn } });
}

field?.addEventListener("input", typed);
bench.start({ show, commands, focus: () => (field ?? $("#entry .primary")).focus({ preventScroll: true }) });
