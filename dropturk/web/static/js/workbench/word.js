// One crop at a time: typed in a field, or, where the page has none, only flagged.
import * as bench from "./bench.js";
import { $, element, frame, picture } from "./dom.js";
import { tidy } from "./rules.js";

const RECENT = 6;
const field = $("#answer");
let task, turn, listed;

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

function listRecent() {
  if (listed === bench.history()) return;
  listed = bench.history();
  const rows = listed.slice(-RECENT).reverse().map((screen) => {
    const [{ image, draft }] = screen;
    const said = draft.text ? element("bdi", { className: "mono" }, draft.text) : element("i", {}, bench.setup.flags[draft.flag] ?? "Nothing wrong");
    const onclick = () => bench.takeBack(screen);
    return element("li", {}, element("button", { type: "button", onclick }, picture(image, "Change"), said));
  });
  $("#recent ol").replaceChildren(...rows);
  $("#recent").hidden = !rows.length;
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
    turn = (turn + 90) % 360;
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
