// One crop at a time: typed in a field, or, where the page has none, only flagged.
import * as bench from "./bench.js";
import { $, element, frame, picture } from "./dom.js";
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
  listRecent();
  if (!field) return;
  field.defaultValue = task?.revision ? (task.draft.text ?? "") : (task?.suggestion ?? "");
  field.value = task?.draft?.text ?? field.defaultValue;
  field.ariaInvalid = null;
  if (field.value === field.defaultValue) field.select();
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
    if (!field) return bench.answer([{}]);
    const text = tidy(field.value);
    if (bench.refuses(text)) field.ariaInvalid = "true";
    else bench.answer([{ text, detail: turn ? { turn } : null }]);
  },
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
  },
  undo: (_, event) => bench.undoUnlessTyping(field, event),
};

function typed() {
  if (!task) return;
  if (field.ariaInvalid || !field.value) bench.remark("");
  field.ariaInvalid = null;
  if (!task.revision) bench.keepDraft(task, { text: field.value });
}

field?.addEventListener("input", typed);
bench.start({ show, commands, focus: () => (field ?? $("#entry .primary")).focus({ preventScroll: true }) });
