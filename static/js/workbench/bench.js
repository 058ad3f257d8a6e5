// The frame round every kind of task: what is on show, and the shared commands.
//
// A view has `show(tasks)`, `focus()` and `commands`, and calls `answer` and `keepDraft` here.
// It may also have `zoomed()`, `subjectOfQuestion()` and, for its drafts, `shelve` and `unshelve`.
import { $, $$, frame, picture } from "./dom.js";
import { ask, bindKeys } from "./keys.js";
import { Notes } from "./notes.js";
import { compiled, faultIn } from "./rules.js";
import { Session } from "./session.js";
import { isDurable } from "./shelf.js";
import { showFigures, showSaved, showState, stateOf } from "./status.js";

export const setup = JSON.parse($("#setup").textContent);

const IS_PAGE = setup.unit === "page";
const BREAK = { word: 60_000, line: 300_000, page: 3_600_000 }[setup.unit];
// A held key or a double click must not answer the next task too.
const ONCE = /^(answer|flag|skip|save|fine|question)$/;
const DOUBLE_CLICK = 400;
// Nobody has read a sheet or a page this soon after saving the one before it.
const UNREAD = setup.screen > 1 || IS_PAGE ? 500 : 0;
const LOST = `This ${setup.screen > 1 ? "sheet" : setup.unit} is no longer reserved for you: someone else has it or has finished it, or the work is paused. You can still send it, but it may not be used.`;

const notes = new Notes(setup);
const practised = new Map();
const durations = [];
// Whole pages that are shown beside their lines. The server sends each once in a batch.
const pages = new Map();
let view, session, lastClick;
let drawn = [];
let zoom = 0;
let answeredAt = -Infinity;

export const history = () => session.history;
export const keepDraft = (task, draft) => session.keepDraft(task, draft);

export function start(kind) {
  view = kind;
  session = new Session(setup, view, { onChange: refresh, onReceipt, onGuidelines, onDraftLost, onShutOut });
  // With \w in it, this takes long enough to be felt at the first answer.
  if (setup.rules.pattern) window.requestIdleCallback?.(() => compiled(setup.rules.re2Pattern));
  bindKeys(run, () => drawn.length && view.focus());
  addEventListener("beforeunload", (event) => isDurable() || !session.outbox.unsent || event.preventDefault());
}

const shared = {
  skip() {
    const [task] = drawn;
    if (IS_PAGE && task.draft && !task.revision) ask($("#discard"), () => skip(task));
    else skip(task);
  },
  back: () => takeBack(session.history.at(-1)),
  contrast: () => void $("#bench").classList.toggle("contrast"),
  zoom(step) {
    zoom = Math.min(Math.max(zoom + Number(step), -3), 8);
    $("#bench").style.setProperty("--zoom", 1.3 ** zoom);
    view.zoomed?.();
  },
  help: () => $("#keys").showModal(),
  // Unlike setting the field's value, this can be undone and tells the field's listeners.
  letter(text) {
    if (!document.activeElement.matches("input")) view.focus();
    document.execCommand("insertText", false, text);
  },
  // A word is passed over once it is asked about. A page is not, since the rest can be typed.
  question() {
    const [task] = drawn;
    const subject = view.subjectOfQuestion?.() ?? { task, moveOn: () => IS_PAGE || skip(task) };
    const field = $("#question input");
    field.value = "";
    ask($("#question"), () => {
      session.ask(subject.task, { text: field.value.toWellFormed(), quad: subject.quad });
      subject.moveOn();
      notes.add("Your question goes to the job's managers. Their answer will be under My work.");
      refresh();
    });
  },
};

// A browser does not always count the clicks, so two in quick succession are taken for one too.
function isSecondClick(event) {
  if (event.type !== "click" || !event.detail) return false;
  const previous = lastClick;
  lastClick = { button: event.currentTarget, at: event.timeStamp };
  return event.detail > 1 || (previous?.button === lastClick.button && lastClick.at - previous.at < DOUBLE_CLICK);
}

function run(command, value, event) {
  const isRepeat = event.repeat || isSecondClick(event);
  if (isRepeat && ONCE.test(command)) return;
  if (command === "save" && performance.now() - answeredAt < UNREAD) return;
  if (drawn.length) return (view.commands[command] ?? shared[command])(value, event);
  if (command === "help") return shared.help();
  if (command === "undo" || command === "back") return shared.back();
  // Between two tasks, a flag's key must not reach the browser, which would switch tabs.
  return Boolean(event.ctrlKey || event.altKey);
}

export function answer(replies) {
  const times = drawn.map((task) => session.timeOn(task));
  if (!drawn[0].revision && times[0] < BREAK) durations.push(...times);
  for (const task of drawn) if (task.practice) practised.set(task.lease, task);
  answeredAt = performance.now();
  notes.nextScreen();
  session.answer(replies);
  refresh();
}

export function skip(task) {
  session.skip(task);
  refresh();
}

export function takeBack(tasks) {
  if (!tasks) return remark("There is nothing to undo.");
  session.takeBack(tasks);
  session.show(tasks);
  refresh();
}

// Ctrl+Z undoes typing while there is any to undo, and answers after that.
export function undoUnlessTyping(field, event) {
  if (event.type === "keydown" && field && field.value !== field.defaultValue) return false;
  shared.back();
}

export function remark(text, tone = "bad") {
  $("#remark").textContent = text;
  $("#remark").dataset.tone = tone;
}

// Says what is wrong with a text, and returns whether anything is.
export function refuses(text) {
  const fault = faultIn(text, setup.rules);
  if (fault) remark(fault);
  return Boolean(fault);
}

// Text that was in the field to begin with is not this person's answer, so a flag may replace it.
export function refusesFlag(field) {
  const isTyped = field.value.trim() !== "" && field.value !== field.defaultValue;
  if (isTyped) remark("Type the word or choose a flag, but not both. Delete the text first.");
  return isTyped;
}

// The crop is stored the way up that it was typed, which must not happen unnoticed.
export function nextTurn(turn) {
  const next = (turn + 90) % 360;
  remark(next ? "Your answer will say that this way up is right." : "", "info");
  return next;
}

// Two flags need one more thing to be of use: which way up the word is, or its script.
export function flagged(flag, { image, turn }, then) {
  if (flag === "non_english") return ask($("#script"), (script) => then({ flag, detail: { script } }));
  if (flag !== "misoriented") return then({ flag });
  if (turn) return then({ flag, detail: { turn } });
  for (const holder of $$("#turn .picture")) frame(holder, picture(image), holder.parentElement.value);
  ask($("#turn"), (chosen) => then({ flag, detail: { turn: Number(chosen) } }));
}

function onReceipt(receipt) {
  const task = session.history.flat().find(({ lease }) => lease === receipt.lease) ?? practised.get(receipt.lease);
  notes.addReceipt(receipt, task && !IS_PAGE ? task.image : "");
}

function onDraftLost() {
  notes.add(`The ${setup.unit} that you had begun has gone to someone else while you were away.`, "warning");
}

// The server has escaped everything in this HTML but its own tags.
function onGuidelines({ html, has_changed }) {
  $("#guidelines").innerHTML = html;
  $("#instructions").hidden = false;
  if (!has_changed) return;
  $("#instructions").open = true;
  notes.add("The instructions have changed. Read what is new before you go on.", "warning");
}

function onShutOut() {
  $("dialog[open]:not(#keys)")?.close();
  for (const part of $$("#turn img, #guidelines .revised, #instructions figure")) part.remove();
  notes.clear();
  practised.clear();
  pages.clear();
  draw([]);
}

function refresh() {
  session.hand.forEach(preload);
  if (!session.shown.length && session.hand.length) session.show(session.hand.slice(0, setup.screen));
  const { shown } = session;
  const state = stateOf(session);
  showState(state, session);
  if (shown !== drawn && (shown.length || drawn.length)) draw(shown);
  $("#practice").hidden = $("#practising").hidden = !shown[0]?.practice;
  $("#lost").textContent = shown.some((task) => task.isLost) ? LOST : "";
  showFigures(session, durations, setup);
  showSaved(session, notes.unused);
  if (state === "finished" && setup.wiring.finished_url) location.replace(setup.wiring.finished_url);
}

function draw(tasks) {
  drawn = tasks;
  remark(tasks[0]?.revision ? "Your earlier answer stands until you send another." : "", "info");
  view.show(tasks);
  if (tasks.length) view.focus();
  for (const key of pages.keys()) if (!session.hand.some(({ page }) => page?.key === key)) pages.delete(key);
}

// Decoded ahead, so that showing a task costs no more than a paint.
function preload(task) {
  task.picture ??= picture(task.image, `The ${setup.unit} to read`);
  task.decoded ??= task.picture.decode().catch(() => {});
  if (!task.page || task.page.picture) return;
  if (!pages.has(task.page.key)) pages.set(task.page.key, picture(task.page.image, "The whole page"));
  task.page = { ...task.page, image: null, picture: pages.get(task.page.key) };
  task.page.picture.decode().catch(() => {});
}
