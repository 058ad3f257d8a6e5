// A whole page. Every edit makes a new list of words, which is all that undo needs.
import * as bench from "./bench.js";
import * as boxes from "./boxes.js";
import { $, fitText, write } from "./dom.js";
import { draw, paperFocus, reveal, showPage, watchPointer } from "./paper.js";
import { faultIn, tidy } from "./rules.js";

const UNDO_DEPTH = 500;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const REVIEWED = "A reviewer has settled this word, so it cannot be retyped. If its box is wrong, change the box.";
const field = $("#answer");

let task, words, at, past, future;
// Typing in one word, or nudging one box, is undone in one go.
let streak;
let isWarned;
// The words as the server sent them, by their corners.
let original;

const corners = new WeakMap();
// Remembered, since a page of a thousand words is stored again at every key.
const cornersOf = ({ quad }) => corners.get(quad) ?? corners.set(quad, boxes.rounded(quad).join()).get(quad);
const byCorners = ({ words }) => new Map(words.map((word) => [cornersOf(word), word]));
const isReviewed = (word) => Boolean(word && original.get(cornersOf(word))?.reviewed);

// A stored draft outlives the sign-in, so it holds only the text that this person has typed.
function shelve(page, { detail, at }) {
  const sent = page === task ? original : byCorners(page);
  const ownPart = ({ text, ...word }) => (text === sent.get(cornersOf(word))?.text ? word : { ...word, text });
  return { detail: { words: detail.words.map(ownPart) }, at };
}

function unshelve(page, { detail, at }) {
  const sent = byCorners(page);
  return { detail: { words: detail.words.map((word) => ({ text: sent.get(cornersOf(word))?.text ?? "", ...word })) }, at };
}

function show([next]) {
  task = next;
  original = byCorners(task ?? { words: [] });
  words = task?.draft?.detail.words ?? task?.words ?? [];
  [past, future, isWarned] = [[], [], false];
  showPage(task);
  select(task?.draft?.at ?? 0);
}

function select(index, { stay = false } = {}) {
  at = Math.max(0, Math.min(index, words.length - 1));
  streak = null;
  if (words[at] && !words[at].isSeen) words = words.with(at, { ...words[at], isSeen: true });
  field.defaultValue = field.value = words[at]?.text ?? "";
  render();
  paperFocus();
  field.select();
  if (!stay) reveal();
}

function render() {
  draw(words, at);
  field.ariaInvalid = null;
  fitText(field);
  field.readOnly = isReviewed(words[at]);
  if (field.readOnly) bench.remark(REVIEWED, "info");
  field.ariaLabel = `What box ${at + 1} of ${words.length} says`;
  field.placeholder = bench.setup.flags[words[at]?.flag] ?? "";
  const done = words.filter((word) => word.isSeen && (word.text || word.flag)).length;
  write($("#progress"), `${done.toLocaleString()} of ${words.length.toLocaleString()} words`);
  if (task && (task.draft || past.length || at)) bench.keepDraft(task, { detail: { words }, at });
}

// Replaces `count` words from `index`. Within a streak, the field is left as it is.
function edit(index, count, replacements, { as = null } = {}) {
  if (!as || as !== streak) past = [...past.slice(-UNDO_DEPTH), { words, at }];
  future = [];
  words = words.toSpliced(index, count, ...replacements.map((word) => ({ ...word, quad: boxes.rounded(word.quad) })));
  bench.remark("");
  if (!as) return select(index);
  streak = as;
  render();
}

const reshape = (quad, as = null) => edit(at, 1, [{ ...words[at], quad }], { as });
const add = (quad, index = boxes.placeFor(quad, words.map((word) => word.quad))) => edit(index, 0, [{ quad, text: "" }]);

function nudge(event) {
  const step = Math.max(1, Math.round(boxes.axes(words[at].quad).height / 12));
  return ARROWS[event.key].map((share) => share * step);
}

function travel(from, to) {
  to.push({ words, at });
  ({ words, at } = from.pop());
  select(at);
}

// These need a box to work on.
const onBox = {
  step(by) {
    if (!words[at + Number(by)]) return bench.remark(by > 0 ? "That was the last word. Ctrl+Enter saves the page." : "", "info");
    bench.remark("");
    select(at + Number(by));
  },
  flag(flag) {
    if (field.readOnly || bench.refusesFlag(field)) return;
    bench.flagged(flag, {}, ({ detail }) => {
      edit(at, 1, [{ quad: words[at].quad, text: "", flag, script: detail?.script, isSeen: true }]);
      select(at + 1);
    });
  },
  // At the caret; if that is not inside the text, at its first space, or else in the middle.
  split() {
    const { quad, text } = words[at];
    const { selectionStart: caret, selectionEnd } = field;
    const isInside = caret === selectionEnd && caret > 0 && caret < text.length;
    const cut = isInside ? caret : text.includes(" ") ? text.indexOf(" ") : [...text].slice(0, [...text].length / 2).join("").length;
    const texts = [text.slice(0, cut).trimEnd(), text.slice(cut).trimStart()];
    const shares = texts.map((part) => (texts.every(Boolean) ? part.length / text.length : 0.5));
    const from = (share, isLeft) => (isLeft ? boxes.slice(quad, 0, share) : boxes.slice(quad, 1 - share, 1));
    const halves = texts.map((part, second) => ({ text: part, quad: from(shares[second], field.matches(":dir(rtl)") === Boolean(second)) }));
    if (halves.every((half) => boxes.isBox(half.quad))) edit(at, 1, halves);
    else bench.remark("This box is too small to split.");
  },
  merge() {
    const [first, second] = words.slice(at);
    if (second) edit(at, 2, [{ quad: boxes.joined(first.quad, second.quad), text: first.text + second.text }]);
  },
  erase: () => edit(at, 1, []),
  turn: () => reshape(boxes.turned(words[at].quad), "turning"),
  move: (_, event) => reshape(boxes.within(boxes.moved(words[at].quad, nudge(event)), task), "moving"),
  resize(_, event) {
    const quad = boxes.stretched(words[at].quad, 2, nudge(event));
    const [left, top, right, bottom] = boxes.bounds(quad);
    if (right - left <= task.width && bottom - top <= task.height) reshape(boxes.within(quad, task), "resizing");
  },
};

const commands = {
  ...Object.fromEntries(Object.entries(onBox).map(([name, command]) => [name, (...given) => words.length > 0 && command(...given)])),
  add() {
    const first = boxes.rectangle(0.1 * task.width, 0.05 * task.width, 0.25 * task.width, 0.08 * task.width);
    add(boxes.within(words.length ? boxes.following(words[at].quad) : first, task), words.length && at + 1);
  },
  undo: (_, event) => (past.length ? travel(past, future) : event.repeat || bench.takeBack(bench.history().at(-1))),
  redo: () => void (future.length && travel(future, past)),
  leave: () => $(".commands button").focus(),
  save() {
    const tidied = words.map((word) => ({ ...word, text: tidy(word.text) }));
    const faulty = tidied.findIndex((word) => !word.flag && faultIn(word.text, bench.setup.rules));
    if (faulty >= 0) {
      select(faulty);
      field.ariaInvalid = "true";
      return bench.refuses(tidied[faulty].text);
    }
    const unseen = words.filter((word) => !word.isSeen).length;
    if (!unseen || isWarned) return bench.answer([{ detail: { words: tidied } }]);
    isWarned = true;
    select(words.findIndex((word) => !word.isSeen));
    bench.remark(`You have not been to ${unseen} of the words, such as this one. Save again if they are right.`, "info");
  },
};

field.addEventListener("input", () => edit(at, 1, [{ quad: words[at].quad, text: field.value, isSeen: true }], { as: "typing" }));
watchPointer({ select, reshape, add });
const subjectOfQuestion = () => ({ task, quad: words[at]?.quad, moveOn: () => commands.step(1) });
bench.start({ show, commands, shelve, unshelve, subjectOfQuestion, focus: paperFocus, zoomed: reveal });
