// The frame round every kind of task: what is on show, what is saved, and the shared commands.
//
// A view has `show(tasks)`, `focus()` and `commands`, and calls `answer` and `keepDraft` here.
import { $, $$, element, frame, picture, write } from "./dom.js";
import { ask, bindKeys } from "./keys.js";
import { faultIn } from "./rules.js";
import { Session } from "./session.js";
import { isDurable } from "./shelf.js";

export const setup = JSON.parse($("#setup").textContent);

const PACE_SAMPLES = 30;
// How many notes are kept, and for how many more screens.
const NOTES = 3;
const NOTE_LIFE = setup.screen > 1 ? 1 : 5;
const BREAK = setup.unit === "page" ? 3_600_000 : 60_000 * setup.screen;
// Holding one of these down must not run through the tasks.
const ONCE = /^(answer|flag|skip|save)$/;
const REST = {
  held: ["The rest is held by others", "What is left is open on other screens, or in another of your tabs. It comes here by itself if they leave it."],
  finished: ["Finished", "There is nothing left for you in this job, and everything is saved."],
  paused: ["Paused", "This page carries on by itself when the job does."],
  barred: ["Not open to you", ""],
  cut: ["Waiting for the server", "You have answered everything that was loaded."],
};
const TROUBLE = {
  0: "The server is not answering. Keep working: your answers wait in this browser and are sent when it is back.",
  401: "You are signed out. Your answers wait in this browser and are sent when you sign in again.",
  403: "The server no longer lets this account do this work. Reload to see why: your answers wait in this browser.",
  404: "This job is no longer there.",
};

let view, session, shownAt;
let shown = [];
let zoom = 0;
let noteLife = 0;
const practised = new Map();
const durations = [];

export const history = () => session.history;
export const keepDraft = (task, draft) => session.keepDraft(task, draft);

export function start(kind) {
  view = kind;
  session = new Session(setup, { onChange: refresh, onReceipt });
  bindKeys(run, () => shown.length && view.focus());
  addEventListener("beforeunload", (event) => isDurable() || !session.outbox.replies.keys().length || event.preventDefault());
}

const shared = {
  skip: () => skip(shown[0]),
  back: () => takeBack(session.history.at(-1)),
  contrast: () => void $("#bench").classList.toggle("contrast"),
  zoom(step) {
    zoom = Math.min(Math.max(zoom + Number(step), -3), 8);
    $("#bench").style.setProperty("--zoom", 1.3 ** zoom);
    view.zoomed?.();
  },
  help: () => $("#keys").showModal(),
};

function run(command, value, event) {
  if (event.repeat && ONCE.test(command)) return;
  if (shown.length) return (view.commands[command] ?? shared[command])(value, event);
  if (command === "help") return shared.help();
  if (command === "undo" || command === "back") return shared.back();
  // Between two tasks, a flag's key must not reach the browser, which would switch tabs.
  return Boolean(event.ctrlKey);
}

export function answer(replies) {
  const milliseconds = performance.now() - shownAt;
  if (!shown[0].revision && milliseconds < BREAK) durations.push(...shown.map(() => milliseconds / shown.length));
  for (const task of shown) if (task.practice) practised.set(task.lease, task);
  if (--noteLife === 0) $("#notes").replaceChildren();
  session.answer(shown, replies, milliseconds);
  advance();
}

export function skip(task) {
  session.skip(task);
  shown = shown.filter((other) => other !== task);
  if (!shown.length) return advance();
  view.show(shown);
}

export function takeBack(tasks) {
  if (!tasks) return remark("There is nothing to undo.");
  session.takeBack(tasks);
  advance(tasks);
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

// Feedback and refusals arrive when the next task is already up, so each comes with its picture.
function onReceipt({ lease, refusal, feedback, reply }) {
  if (!refusal && !feedback) return;
  const task = session.history.flat().find((earlier) => earlier.lease === lease) ?? practised.get(lease);
  const said = reply?.text ? `You typed “${reply.text}”. ` : "";
  const text = refusal ? `${said}An answer was not accepted: ${refusal}` : said + feedback;
  const shownPicture = task && setup.unit !== "page" ? picture(task.image) : "";
  $("#notes").prepend(element("p", { className: `notice${refusal ? " error" : ""}`, onclick: ({ currentTarget }) => currentTarget.remove() }, shownPicture, text));
  noteLife = NOTE_LIFE;
  while ($("#notes").children.length > Math.max(NOTES, setup.screen)) $("#notes").lastChild.remove();
}

function advance(tasks) {
  shown = [];
  remark("");
  refresh(tasks);
}

function refresh(next) {
  const before = shown;
  session.hand.forEach(preload);
  if (session.supply === "barred") {
    shown = [];
    $("dialog.choices[open]")?.close();
    $("#notes").replaceChildren();
  }
  const unsaved = session.outbox.replies.values();
  const isBlocked = session.trouble !== null;
  const waiting = isBlocked ? "cut" : session.supply === "more" || unsaved.length ? "loading" : session.supply;
  if (!shown.length) shown = next ?? session.hand.slice(0, setup.screen);
  const state = shown.length ? "working" : waiting;
  showState(state);
  $("#practice").hidden = !shown[0]?.practice;
  if (shown !== before) {
    for (const task of shown) task.isShown = true;
    view.show(shown);
    shownAt = performance.now();
    if (shown.length) view.focus();
    if (shown[0]?.revision) remark("Your earlier answer stands until you send another.", "info");
  }
  showStanding(unsaved);
  if (state === "finished" && setup.wiring.finished_url) location.replace(setup.wiring.finished_url);
}

// Decoded ahead, so that showing a task costs no more than a paint.
function preload(task) {
  task.picture ??= picture(task.image, `The ${setup.unit} to read`);
  task.decoded ??= task.picture.decode().catch(() => {});
}

function showState(state) {
  const rests = state !== "working" && state !== "loading";
  const [title, text] = REST[state] ?? ["One moment", ""];
  $("#bench").dataset.state = state;
  $("#task").hidden = rests;
  $("#rest").hidden = !rests;
  write($("#rest h2"), title);
  write($("#rest p"), (state !== "cut" && session.message) || text);
}

function showFigure(figure, value, suffix = "") {
  figure.parentElement.hidden = !Number.isFinite(value);
  write(figure, Math.round(value).toLocaleString() + suffix);
}

function showStanding(unsaved) {
  const { standing, trouble } = session;
  const recent = durations.slice(-PACE_SAMPLES * setup.screen);
  const period = setup.unit === "page" ? 3_600_000 : 60_000;
  const pace = (period * recent.length) / recent.reduce((sum, one) => sum + one, 0);
  const count = standing?.answers + unsaved.filter((reply) => !reply.revision).length;
  showFigure($("#count"), count);
  showFigure($("#left"), standing?.left);
  showFigure($("#pace"), pace);
  showFigure($("#accuracy"), 100 * (standing?.accuracy ?? NaN), "%");
  write($("#count").previousElementSibling, setup.unit + (count === 1 ? "" : "s"));
  write($("#saved"), unsaved.length ? `${unsaved.length} ${trouble === null ? "to send" : "not yet saved"}` : "All saved");
  $("#saved").dataset.tone = !unsaved.length ? "good" : trouble === null ? "" : "warn";
  $("#trouble").hidden = trouble === null;
  write($("#trouble span"), trouble === null ? "" : (TROUBLE[trouble] ?? TROUBLE[0]));
  $("#trouble a")?.toggleAttribute("hidden", trouble !== 401);
}
