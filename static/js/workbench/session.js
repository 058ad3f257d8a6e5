// The tasks in hand, and the talk with the server that keeps the hand full. It draws nothing.
//
// A task is an item from the server plus `revision`, which an undo raises, `isShown`, and `draft`,
// which is its answer so far. Leases belong to one tab, so tabs do not fight over them.
import { Outbox } from "./outbox.js";
import { Shelf, isDurable } from "./shelf.js";

const SECOND = 1000;
const SOON = 0.6 * SECOND;
const LONGEST_RETRY = 10 * SECOND;
// Someone who has walked away stops renewing, so that others can have their tasks.
const IDLE = 180 * SECOND;
// A hidden tab's timers run once a minute. A draft untouched for longer has lost its tab.
const ORPHANED = 90 * SECOND;
const UNDO_DEPTH = 20;
const SIGNED_OUT = 401;

export class Session {
  hand = [];
  // Screens that were answered, the latest last.
  history = [];
  supply = "more";
  message = "";
  standing = null;
  // Why the last request failed: an HTTP status, or 0 when nothing answered.
  trouble = null;

  #timer;
  #lull = null;
  #dueAt = Infinity;
  #isSending = false;
  #fruitless = 0;
  #activeAt = Date.now();

  constructor({ wiring, hand, newcomer, lull, heartbeat }, { onChange, onReceipt }) {
    Object.assign(this, { handSize: hand, newcomer, lull: lull * SECOND, heartbeat: heartbeat * SECOND });
    this.outbox = new Outbox(wiring);
    this.drafts = new Shelf("draft", wiring);
    this.onChange = onChange;
    this.onReceipt = onReceipt;
    for (const type of ["keydown", "pointerdown", "input", "focus"]) addEventListener(type, () => this.#wake(), true);
    for (const type of ["online", "focus"]) addEventListener(type, () => this.trouble !== null && this.syncIn(0));
    addEventListener("storage", ({ key }) => key?.startsWith(this.outbox.replies.prefix) && onChange());
    addEventListener("visibilitychange", () => document.hidden && this.#lull && this.#sync());
    addEventListener("pagehide", () => this.#leave());
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
    this.syncIn(0);
  }

  answer(tasks, replies, milliseconds) {
    tasks.forEach((task, at) => {
      const { lease, revision } = task;
      this.outbox.add({ ...replies[at], lease, revision, milliseconds: Math.round(milliseconds / tasks.length) });
      Object.assign(task, { draft: replies[at], revision: revision + 1 });
    });
    const undoable = tasks.filter((task) => !task.practice);
    if (undoable.length) this.history = [...this.history, undoable].slice(-UNDO_DEPTH);
    this.#putDown(tasks);
    if (undoable.length < tasks.length) this.syncIn(0);
  }

  // Skipping an answer that was taken back leaves it as it was.
  skip(task) {
    if (!task.revision) this.outbox.skips.put(task.lease);
    this.#putDown([task]);
  }

  // The earlier answer stands until the task is answered again.
  takeBack(tasks) {
    this.history = this.history.filter((screen) => screen !== tasks);
    this.hand.unshift(...tasks);
  }

  keepDraft(task, draft) {
    task.draft = draft;
    if (!task.revision) this.#shelve(task, Date.now());
  }

  syncIn(delay) {
    if (Date.now() + delay >= this.#dueAt) return;
    this.#dueAt = Date.now() + delay;
    clearTimeout(this.#timer);
    if (!this.#isSending) this.#timer = setTimeout(() => this.#sync(), delay);
  }

  get #leased() {
    return this.hand.filter((task) => !task.revision);
  }

  get #isLow() {
    return this.#leased.length <= this.handSize / 2;
  }

  get #isIdle() {
    return Date.now() - this.#activeAt > IDLE;
  }

  #putDown(tasks) {
    this.hand = this.hand.filter((task) => !tasks.includes(task));
    for (const task of tasks) this.drafts.remove(task.lease);
    const isUrgent = !this.hand.length || (this.#isLow && this.supply === "more");
    // What the server last said was said before these answers, which may change it.
    if (!this.hand.length) this.supply = "more";
    if (this.trouble !== null) return;
    if (isUrgent) this.syncIn(0);
    else if (this.supply === "more" && this.standing?.answers >= this.newcomer && isDurable()) this.#awaitLull();
    else this.syncIn(SOON);
  }

  // Answers that are safe in the browser, and that nobody waits for, go with the next lease.
  #awaitLull() {
    clearTimeout(this.#lull);
    this.#lull = setTimeout(() => this.syncIn(0), this.lull);
  }

  #wake() {
    const wasIdle = this.#isIdle;
    this.#activeAt = Date.now();
    if (wasIdle) this.syncIn(0);
  }

  async #sync() {
    if (this.#isSending) return this.syncIn(0);
    for (const timer of [this.#timer, this.#lull]) clearTimeout(timer);
    this.#lull = null;
    this.#dueAt = Infinity;
    this.#markDrafts(Date.now());
    if (this.#isIdle && !this.outbox.replies.keys().length) return this.syncIn(this.heartbeat);

    const own = this.#leased.map((task) => task.lease);
    const want = this.#isLow && !this.#isIdle ? this.handSize - own.length : 0;
    const orphans = this.drafts.values().filter(({ lease, seenAt }) => Date.now() - seenAt > ORPHANED && !own.includes(lease));
    const request = {
      want,
      renew: this.#isIdle ? [] : own,
      resume: want ? orphans.slice(0, this.handSize).map(({ lease }) => lease) : [],
    };
    this.#isSending = true;
    const answer = await this.outbox.send(request).catch((error) => void (this.trouble = error.status ?? 0));
    this.#isSending = false;
    if (answer) this.#receive(request, answer);
    if (this.trouble === SIGNED_OUT) this.drafts.clear();
    this.#fruitless = answer && (this.hand.length || answer.receipts.length) ? 0 : this.#fruitless + 1;

    const asked = this.#dueAt - Date.now();
    this.#dueAt = Infinity;
    this.syncIn(answer ? Math.min(asked, this.#pause(request)) : this.#backoff(LONGEST_RETRY));
    this.onChange();
  }

  #pause({ want }) {
    if (!want && this.#isLow && this.supply === "more") return 0;
    if (this.outbox.replies.keys().length && !this.#lull) return SOON;
    return this.hand.length ? this.heartbeat : this.#backoff(this.heartbeat);
  }

  #backoff(longest) {
    return Math.min(longest, (SECOND / 2) * 2 ** this.#fruitless);
  }

  #receive({ renew, resume }, { receipts, held, items, supply, message, standing }) {
    Object.assign(this, { trouble: null, standing }, supply && { supply, message });

    // A task on show stays: the server keeps a late answer, and a swap would get the rest of its text.
    const lost = this.#leased.filter(({ lease, isShown }) => !isShown && renew.includes(lease) && !held.includes(lease));
    this.hand = this.hand.filter((task) => !lost.includes(task));
    for (const { lease } of lost) this.outbox.releases.put(lease);
    if (lost.length && !supply) this.supply = "more";
    if (supply === "barred") Object.assign(this, { hand: [], history: [] });

    const mayReturn = supply === "barred" || supply === "paused";
    for (const lease of resume) if (!held.includes(lease) && !mayReturn) this.drafts.remove(lease);
    for (const item of items) {
      const task = { ...item, revision: 0 };
      const kept = resume.includes(item.lease) && this.drafts.get(item.lease);
      if (kept) this.keepDraft(Object.assign(task, { isShown: true }), kept.draft);
      this.hand.push(task);
    }
    receipts.forEach(this.onReceipt);
  }

  #markDrafts(seenAt) {
    for (const task of this.#leased) if (task.draft) this.#shelve(task, seenAt);
  }

  // Once its owner has signed out, half-typed text lasts only as long as this page.
  #shelve({ lease, draft }, seenAt) {
    if (this.trouble !== SIGNED_OUT) this.drafts.put(lease, { lease, draft, seenAt });
  }

  // Tasks with a draft stay leased, for the page that comes after a reload.
  #leave() {
    this.#markDrafts(0);
    for (const { lease, draft } of this.#leased) if (!draft) this.outbox.releases.put(lease);
    this.outbox.send({}, { keepalive: true, signal: null }).catch(() => {});
  }
}
