// The fields of a page. An entry is one line of a value, or an empty place for one.
// Every edit makes a new list of entries, which is all that undo needs.
import * as bench from "./bench.js";
import { $, write } from "./dom.js";
import { draw, reveal, showPage, watchPointer } from "./field_paper.js";
import { boxOf, inNextRow, matches, runUnder, says, textOf } from "./field_words.js";

const UNDO_DEPTH = 500;
const { fields } = JSON.parse($("#schema").textContent);
const input = $("#answer");

let task, entries, at, past, isTyping, isWarned;
// The runs that match what is typed, and the one on offer.
let found, offered;

const repeats = (name) => fields.some((field) => field.name === name && (field.repeated || field.group));
const currentRun = () => runUnder(task.words, entries[at].box);

// In the template's order. A field that has no value, or may have more, ends with an empty entry.
function arranged(values) {
  return fields.flatMap(({ name }) => {
    const own = values.filter((value) => value.field === name);
    return own.length && (!repeats(name) || !own.at(-1).text) ? own : [...own, { field: name, text: "" }];
  });
}

// A stored draft outlives the sign-in, so it holds only the text that this person has typed.
function readAt(page, { field, box }) {
  const suggested = page.values.find((value) => value.field === field && String(value.box) === String(box));
  const run = runUnder(page.words, box);
  return suggested?.text ?? (run ? textOf(page.words, run) : "");
}
const mapValues = (draft, change) => ({ ...draft, detail: { values: draft.detail.values.map(change) } });
const shelve = (page, draft) => mapValues(draft, ({ text, ...rest }) => (text && text === readAt(page, rest) ? rest : { ...rest, text }));
const unshelve = (page, draft) => mapValues(draft, (value) => ({ text: readAt(page, value), ...value }));

function show([next]) {
  task = next;
  [past, isWarned] = [[], false];
  entries = task ? arranged(task.draft?.detail.values ?? task.values) : [];
  showPage(task);
  if (task) return select(task.draft?.at ?? 0);
  input.value = "";
  draw([], 0);
}

function select(index) {
  at = Math.max(0, Math.min(index, entries.length - 1));
  [isTyping, found] = [false, []];
  entries = entries.with(at, { ...entries[at], isSeen: true });
  input.defaultValue = input.value = entries[at].text;
  render();
  focus();
  input.select();
}

function render() {
  const { field, box } = entries[at];
  draw(entries, at, found.length ? boxOf(task.words, found[offered]) : box);
  reveal();
  write($("#caption"), field);
  write($("#offer"), found.length ? `Enter takes “${textOf(task.words, found[offered])}” (${offered + 1} of ${found.length})` : "");
  if (task.draft || past.length || at) bench.keepDraft(task, { detail: { values: entries }, at });
}

function change(replacements, { typing = false } = {}) {
  if (!(typing && isTyping)) past = [...past.slice(-UNDO_DEPTH), { entries, at }];
  entries = arranged(entries.toSpliced(at, 1, ...replacements));
  bench.remark("");
  if (!typing) return select(at + Math.max(0, replacements.length - 1));
  isTyping = true;
  render();
}

function pick(run) {
  if (run) change([{ field: entries[at].field, text: textOf(task.words, run), box: boxOf(task.words, run) }]);
}

// Where the arrows start from in an empty entry: the nearest value before it in the list.
const runBefore = () => runUnder(task.words, entries.findLast((entry, index) => index < at && entry.box)?.box);

// Typing over a value mends it, unless the page has exactly that text somewhere else. Then the
// suggestion was most likely in the wrong place, and a model would learn that place from its box.
// A repeated field stays where it is, since its figures often stand in other rows too.
function otherPlaces(text) {
  const own = currentRun();
  if (repeats(entries[at].field) || (own && says(task.words, own, text))) return [];
  return matches(task.words, text).filter((run) => says(task.words, run, text));
}

function type() {
  const text = input.value;
  const box = text ? entries[at].box : undefined;
  const taken = new Set(entries.map((entry) => String(entry.box)));
  // A whole match comes before one that only starts alike, and a free place before a taken one.
  const rank = (run) => 2 * (textOf(task.words, run) !== text.trim()) + taken.has(String(boxOf(task.words, run)));
  [found, offered] = [(box ? otherPlaces(text) : matches(task.words, text)).sort((a, b) => rank(a) - rank(b)), 0];
  change([{ field: entries[at].field, text, box, isSeen: true }], { typing: true });
}

const commands = {
  confirm(_, event) {
    if (found.length) pick(found[offered]);
    if (at < entries.length - 1) return select(at + 1);
    if (!event.repeat) commands.save();
  },
  step: (by) => select(at + Number(by)),
  vertical(by) {
    if (found.length) {
      offered = (offered + Number(by) + found.length) % found.length;
      return render();
    }
    const from = currentRun() ?? runBefore();
    if (task.words.length) pick(from ? inNextRow(task.words, from, Number(by)) : [0, 0]);
  },
  sideways(by) {
    const from = currentRun() ?? runBefore();
    const index = from ? (by > 0 ? from[1] + 1 : from[0] - 1) : 0;
    if (task.words[index]) pick([index, index]);
  },
  stretch(by) {
    if (found.length) pick(found[offered]);
    const [first, last] = currentRun() ?? [];
    const end = last + Number(by);
    if (end >= first && task.words[end]?.row === task.words[first].row) pick([first, end]);
  },
  add: () => change([entries[at], { field: entries[at].field, text: "" }]),
  erase: () => change([]),
  undo(_, event) {
    if (!past.length) return event.repeat || bench.takeBack(bench.history().at(-1));
    ({ entries, at } = past.pop());
    select(at);
  },
  leave: () => $(".commands button").focus(),
  save() {
    if (found.length) pick(found[offered]);
    const unread = entries.findIndex(({ text }) => text.includes("\ufffd"));
    if (unread >= 0) {
      select(unread);
      return bench.remark("“\ufffd” stands for a character that could not be read. Type the real one.");
    }
    const unseen = entries.findIndex((entry) => !entry.isSeen && (entry.confidence < 0.9 || !entry.text));
    if (unseen >= 0 && !isWarned) {
      isWarned = true;
      select(unseen);
      return bench.remark("You have not been to every doubtful or empty field, such as this one. Save again if they are right.", "info");
    }
    const values = entries.filter(({ text }) => text.trim()).map(({ field, text, box }) => ({ field, text: text.toWellFormed(), box }));
    bench.answer([{ detail: { values } }]);
  },
};

function pickWord(index, isExtension) {
  const [first, last] = (isExtension && currentRun()) || [index, index];
  const isSameRow = task.words[first].row === task.words[index].row;
  pick(isSameRow ? [Math.min(first, index), Math.max(last, index)] : [index, index]);
}

const focus = () => input.focus({ preventScroll: true });

input.addEventListener("input", type);
watchPointer({ pickWord, select });
bench.start({ show, commands, shelve, unshelve, focus, zoomed: reveal });
