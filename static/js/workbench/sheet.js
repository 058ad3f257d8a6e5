// A screen of crops with their readings. Each cell's draft is its reply so far.
import * as bench from "./bench.js";
import { $, fitText, frame } from "./dom.js";
import { tidy } from "./rules.js";

// A cell of the usual size fits this many letters, and a picture this many times as wide as high.
const LETTERS = 20;
const WIDEST = 8;

let cells = [];
let current;

class Cell {
  constructor(task, at) {
    this.task = task;
    this.row = $("#cell").content.firstElementChild.cloneNode(true);
    this.field = $("input", this.row);
    this.field.ariaLabel = `What picture ${at + 1} says`;
    task.picture.alt = `Picture ${at + 1}`;
    this.reply = task.draft?.flag ? task.draft : { text: task.suggestion, ...task.draft };
    this.turn = this.reply.detail?.turn ?? 0;
    this.field.defaultValue = task.revision ? (this.reply.text ?? "") : task.suggestion;
    this.field.addEventListener("input", () => this.change({ text: this.field.value }));
    this.field.addEventListener("focus", () => (current = this));
    this.row.addEventListener("click", ({ target }) => target !== this.field && this.select());
    this.draw();
  }

  change(reply) {
    this.reply = reply;
    this.field.ariaInvalid = null;
    bench.remark("");
    this.keepDraft();
    this.draw();
  }

  // A reading that has not been touched is not the person's own, and is left out.
  keepDraft() {
    const { text, flag } = this.reply;
    const own = text === this.task.suggestion ? {} : { text };
    bench.keepDraft(this.task, flag ? this.reply : { ...own, detail: { turn: this.turn } });
  }

  draw() {
    const { text = "", flag } = this.reply;
    if (this.field.value !== text) this.field.value = text;
    fitText(this.field);
    this.field.placeholder = bench.setup.flags[flag] ?? "Type it";
    this.row.className = text !== this.task.suggestion || flag ? "changed" : text ? "" : "wanting";
    frame($(".picture", this.row), this.task.picture, this.turn);
  }

  select() {
    this.field.focus();
    this.field.select();
  }

  get finished() {
    return this.reply.flag ? this.reply : { text: tidy(this.reply.text), detail: this.turn ? { turn: this.turn } : null };
  }
}

function show(tasks) {
  cells = tasks.map((task, at) => new Cell(task, at));
  current = cells[0];
  $("#sheet").replaceChildren(...cells.map((cell) => cell.row));
  fitLines();
  Promise.all(tasks.map((task) => task.decoded)).then(fitLines);
}

// A sheet that holds a whole line gives each crop a row of its own.
function fitLines() {
  const isLine = ({ task: { suggestion, picture } }) => suggestion.length > LETTERS || picture.naturalWidth > WIDEST * picture.naturalHeight;
  $("#sheet").classList.toggle("lines", bench.setup.unit === "line" || cells.some(isLine));
}

function go(steps) {
  const cell = cells[cells.indexOf(current) + steps];
  cell?.select();
  return cell;
}

const commands = {
  save() {
    const faulty = cells.find(({ finished }) => !finished.flag && bench.refuses(finished.text));
    if (!faulty) return bench.answer(cells.map((cell) => cell.finished));
    faulty.field.ariaInvalid = "true";
    faulty.select();
  },
  answer: () => go(1) || commands.save(),
  climb(rows) {
    go(rows * getComputedStyle($("#sheet")).gridTemplateColumns.split(" ").length);
  },
  flag(flag) {
    const cell = current;
    if (bench.refusesFlag(cell.field)) return;
    bench.flagged(flag, { image: cell.task.image, turn: cell.turn }, (reply) => {
      cell.change(reply);
      go(1);
    });
  },
  skip() {
    const at = cells.indexOf(current);
    const isAlone = cells.length === 1;
    bench.skip(current.task);
    if (!isAlone) (cells[at] ?? cells.at(-1)).select();
  },
  clear: () => current.change({ text: "" }),
  turn() {
    current.turn = bench.nextTurn(current.turn);
    current.keepDraft();
    current.draw();
  },
  undo(_, event) {
    if (!current.reply.flag || current.task.revision) return bench.undoUnlessTyping(current.field, event);
    current.change({ text: current.task.suggestion });
  },
};

bench.start({ show, commands, subjectOfQuestion: () => ({ task: current.task, moveOn: commands.skip }), focus: () => current.select() });
