// The review queue. A decision is sent in the background, so the next dispute shows at once.
import { $, $$, element } from "./workbench/dom.js";
import { chordOf } from "./workbench/keys.js";

const root = $("#review");
const field = $("#verdict");
const buttons = $$("[data-command]", root);
const flagNames = Object.fromEntries($$("[data-command=flag]").map((b) => [b.value, b.dataset.label]));
const waiting = $$(".dispute").map((section) => ({ section, options: $$("[role=option]", section) }));
const passed = [];
let current, verdict;
// One request at a time, so that a changed decision never overtakes the first.
let sending = Promise.resolve();
let unsent = 0;

function show(dispute) {
  if (current) current.section.hidden = true;
  current = dispute;
  if (!dispute) return leave();
  dispute.section.hidden = false;
  field.setAttribute("aria-controls", $(".candidates", dispute.section).id);
  propose(dispute.verdict ?? dispute.options[0]?.dataset ?? {});
  $("#remark").textContent = dispute.error ?? "";
}

function propose({ text = "", flag = "", turn = "", script = "" }) {
  verdict = { text, flag, turn, script };
  field.value = field.defaultValue = text;
  field.focus({ preventScroll: true });
  field.select();
  draw();
}

function draw() {
  const chosen = current.options.find(({ dataset }) => dataset.text === verdict.text && dataset.flag === verdict.flag);
  for (const option of current.options) option.ariaSelected = option === chosen;
  field.setAttribute("aria-activedescendant", chosen?.id ?? "");
  field.placeholder = flagNames[verdict.flag] ?? "";
  $(".stage", current.section).dataset.turn = verdict.turn;
  $("#remark").textContent = "";
}

function advance() {
  passed.push(current);
  show(waiting.shift());
}

async function leave() {
  await sending;
  if (!current) location.replace(root.dataset.next);
}

function send(body, summary) {
  const dispute = current;
  Object.assign(dispute, { verdict, error: null });
  const picture = Object.assign($(".stage img", dispute.section).cloneNode(), { alt: "" });
  const link = element("a", { href: dispute.section.dataset.trace }, picture, element("bdi", { className: "reading" }, summary));
  dispute.row?.remove();
  $("#decided").prepend((dispute.row = element("li", {}, link)));
  count(dispute, true);
  unsent += 1;
  sending = sending.then(async () => {
    // A second decision corrects the first.
    const error = await post(dispute.section.dataset.url, dispute.saved && !body.ask_again ? { ...body, is_change: true } : body);
    unsent -= 1;
    if (error) putBack(dispute, error);
    else if (!body.ask_again) dispute.saved = body;
  });
  advance();
}

// Resolves to why it was not saved, or to nothing.
async function post(url, body) {
  try {
    const headers = { "X-CSRFToken": root.dataset.csrf };
    const response = await fetch(url, { method: "POST", headers, body: new URLSearchParams(body) });
    if (response.ok) return;
    const isRefusal = response.headers.get("Content-Type") === "application/json";
    return isRefusal ? (await response.json()).error : `The server answered ${response.status}.`;
  } catch {
    return "The server could not be reached.";
  }
}

// It comes up next, not now: the reviewer may be halfway through typing another word.
function putBack(dispute, error) {
  dispute.error = `Not saved. ${error}`;
  $("bdi", dispute.row).replaceWith(element("bdi", { className: "bad" }, "Not saved"));
  count(dispute, Boolean(dispute.saved));
  if (dispute === current) return refuse(dispute.error);
  if (waiting.includes(dispute)) return;
  passed.splice(passed.indexOf(dispute), 1);
  if (current) waiting.unshift(dispute);
  else show(dispute);
}

function count(dispute, isDecided) {
  const left = $("#left");
  left.dataset.count -= isDecided - Boolean(dispute.isDecided);
  left.textContent = Number(left.dataset.count).toLocaleString();
  dispute.isDecided = isDecided;
}

function refuse(reason) {
  $("#remark").textContent = reason;
}

const commands = {
  decide() {
    if (verdict.flag === "misoriented" && !verdict.turn) return refuse("Rotate it until it is upright first.");
    if (!verdict.flag && !verdict.text.trim() && "needsText" in root.dataset) return refuse("Type the word or choose a flag.");
    send(verdict, verdict.text || (flagNames[verdict.flag] ?? "Nothing wrong"));
  },
  flag(flag) {
    propose({ ...verdict, text: "", flag });
    commands.decide();
  },
  pick(step) {
    const { options } = current;
    const at = options.findIndex((option) => option.ariaSelected === "true");
    if (options.length) propose(options.at((at + Number(step)) % options.length).dataset);
  },
  turn() {
    verdict.turn = (Number(verdict.turn) + 90) % 360 || "";
    draw();
  },
  askAgain: () => send({ ask_again: true }, "Asked again"),
  skip: advance,
  back() {
    if (!passed.length) return;
    waiting.unshift(current);
    show(passed.pop());
  },
};

function run({ dataset, value }) {
  if (current) commands[dataset.command](value);
}

field.addEventListener("input", () => {
  verdict = { ...verdict, text: field.value, flag: "" };
  if (current) draw();
});
field.addEventListener("keydown", (event) => {
  const button = buttons.find((b) => b.getAttribute("aria-keyshortcuts") === chordOf(event));
  // While there is typing to undo, Ctrl+Z undoes that.
  if (!button || (button.dataset.command === "back" && field.value !== field.defaultValue)) return;
  event.preventDefault();
  // A key held down must not decide words that nobody looked at.
  if (!event.repeat || button.dataset.command === "pick") run(button);
});
root.addEventListener("click", ({ target }) => {
  const option = target.closest("[role=option]");
  const button = target.closest("[data-command]");
  if (option) propose(option.dataset);
  if (button) run(button);
  if (target.closest(".desk, .keys")) field.focus({ preventScroll: true });
});
addEventListener("beforeunload", (event) => unsent && event.preventDefault());

show(waiting.shift());
