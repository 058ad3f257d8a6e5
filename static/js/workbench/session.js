// The tasks in hand, and the talk with the server that keeps the hand full. It draws nothing.
//
// A task is an item from the server plus `revision`, which an undo raises, `isShown`, `draft`,
// which is its answer so far, and `milliseconds`, the time spent on it that is not yet handed in.
// Leases belong to one tab, so tabs do not fight over them.
import { Drafts } from "./drafts.js";
import { Outbox } from "./outbox.js";
import { isDurable } from "./shelf.js";
import { isOnlyTabOn, onSignOut } from "./tabs.js";

const SECOND = 1000;
const SOON = 0.6 * SECOND;
const LONGEST_RETRY = 10 * SECOND;
// Someone who has walked away stops renewing, so that others can have their tasks.
const IDLE = 180 * SECOND;
// A screen that was studied for this long is kept through a reload, even with nothing typed.
const BEGUN = 10 * SECOND;
const UNDO_DEPTH = 20;
const SIGNED_OUT = 401;
// Signed out, without the role, or without the job.
const SHUT_OUT = [SIGNED_OUT, 403, 404];

export class Session {
  hand = [];
  // The part of the hand that is on screen.
  shown = [];
  // Screens that were answered, the latest last.
  history = [];
  supply = "more";
  message = "";
  standing = null;
  // The version of the job's guidelines that is on screen. 0 until the server has said.
  guidelines = 0;
  // Why the last request failed: an HTTP status, or 0 when nothing answered.
  trouble = null;

  #timer;
  #watcher;
  #lull = null;
  #dueAt = Infinity;
  #isSending = true;
  #fruitless = 0;
  #activeAt = Date.now();
  #shownAt = 0;
  #reclaims = false;
  // Counts the times that everything was put away, so that an answer from before is not shown.
  #closings = 0;

  // `listener` has onChange, onReceipt, onGuidelines, onDraftLost and onShutOut.
  constructor({ wiring, hand, newcomer, lull, heartbeat, watch }, view, listener) {
    Object.assign(this, { handSize: hand, newcomer, lull: lull * SECOND, heartbeat: heartbeat * SECOND, watch: watch * SECOND, listener });
    this.outbox = new Outbox(wiring);
    this.drafts = new Drafts(wiring, view);
    for (const type of ["keydown", "pointerdown", "input", "focus"]) addEventListener(type, () => this.#wake(), true);
    for (const type of ["online", "focus"]) addEventListener(type, () => this.syncIn(0));
    addEventListener("storage", ({ key }) => key?.startsWith(this.outbox.replies.prefix) && listener.onChange());
    addEventListener("visibilitychange", () => (!document.hidden || this.#lull) && this.#sync());
    addEventListener("pagehide", () => this.#leave());
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
    if (wiring.sign_in_url) onSignOut(() => this.#signOut());
    isOnlyTabOn(wiring).then((isAlone) => {
      // Then whatever this person holds was left by a browser that quit without giving it back.
      if (isAlone) this.drafts.orphanAll();
      this.#reclaims = isAlone;
      this.#isSending = false;
      this.#sync();
    });
  }

  show(tasks) {
    for (const task of this.shown) task.milliseconds = this.timeOn(task);
    for (const task of tasks) task.isShown = true;
    this.shown = tasks;
    this.#shownAt = performance.now();
  }

  // The tasks on a screen share its time evenly.
  timeOn(task) {
    return task.milliseconds + (this.shown.includes(task) ? (performance.now() - this.#shownAt) / this.shown.length : 0);
  }

  answer(replies) {
    const tasks = this.shown;
    this.show([]);
    tasks.forEach((task, at) => {
      const { lease, revision, milliseconds } = task;
      this.outbox.add({ ...replies[at], lease, revision, milliseconds: Math.round(milliseconds), guidelines: this.guidelines });
      Object.assign(task, { draft: replies[at], revision: revision + 1, milliseconds: 0, isLost: false });
    });
    const undoable = tasks.filter((task) => !task.practice);
    if (undoable.length) this.#remember(undoable);
    this.#putDown(tasks);
    if (undoable.length < tasks.length) this.syncIn(0);
  }

  // Skipping an answer that was taken back leaves it as it was.
  skip(task) {
    this.show(this.shown.filter((other) => other !== task));
    if (!task.revision) this.outbox.skips.put(task.lease);
    else if (!this.shown.length) this.#remember([task]);
    this.#putDown([task]);
  }

  ask(task, question) {
    const key = `${task.lease}/${Date.now()}`;
    this.outbox.questions.put(key, { ...question, lease: task.lease });
    this.syncIn(0);
  }

  // The earlier answer stands until the task is answered again.
  takeBack(tasks) {
    this.history = this.history.filter((screen) => screen !== tasks);
    this.hand.unshift(...tasks);
    this.show([]);
  }

  keepDraft(task, draft) {
    task.draft = draft;
    if (!task.revision) this.drafts.keep(task, this.timeOn(task), Date.now());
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

  #remember(screen) {
    this.history = [...this.history, screen].slice(-UNDO_DEPTH);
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
    for (const timer of [this.#timer, this.#watcher, this.#lull]) clearTimeout(timer);
    this.#lull = null;
    this.#dueAt = Infinity;
    this.#keepBegun(Date.now());

    const [request, closings] = [this.#request(), this.#closings];
    this.#isSending = true;
    const answer = await this.outbox.send(request).catch((error) => void (this.trouble = error.status ?? 0));
    this.#isSending = false;
    if (answer && closings === this.#closings) this.#receive(request, answer);
    if (SHUT_OUT.includes(this.trouble) || (answer && this.supply === "barred")) this.#putEverythingAway();
    this.#fruitless = answer && (this.hand.length || answer.receipts.length) ? 0 : this.#fruitless + 1;

    const asked = this.#dueAt - Date.now();
    this.#dueAt = Infinity;
    this.syncIn(answer ? Math.min(asked, this.#pause(request)) : this.#backoff(LONGEST_RETRY));
    if (answer) this.#watchAccess();
    this.listener.onChange();
  }

  // Confidential work must leave the screen within seconds of a busy person losing their access.
  #watchAccess() {
    clearTimeout(this.#watcher);
    if (this.watch >= this.heartbeat || !this.hand.length || this.#isIdle || document.hidden) return;
    this.#watcher = setTimeout(() => (this.#lull ? this.#checkAccess() : this.syncIn(0)), this.watch);
  }

  // Answers go on waiting for their batch, unless anything is amiss.
  async #checkAccess() {
    const renew = this.#leased.map((task) => task.lease);
    const answer = await this.outbox.post({ renew, standing: false }).catch(() => null);
    if (answer?.held.length === renew.length) this.#watchAccess();
    else this.syncIn(0);
  }

  // Someone who is waiting for work presses no keys, so an empty hand is filled even when idle.
  #request() {
    const own = this.#leased.map((task) => task.lease);
    const want = this.#isLow && !(this.#isIdle && this.hand.length) ? this.handSize - own.length : 0;
    const orphans = want ? this.drafts.orphans().filter((lease) => !own.includes(lease)) : [];
    return {
      want,
      renew: this.#isIdle ? [] : own,
      resume: orphans.slice(0, this.handSize),
      reclaim: this.#reclaims,
      guidelines: this.guidelines,
    };
  }

  #pause({ want }) {
    if (!want && this.#isLow && this.supply === "more" && !this.#isIdle) return 0;
    if (this.outbox.unsent && !this.#lull) return SOON;
    return this.hand.length ? this.heartbeat : this.#backoff(this.heartbeat);
  }

  #backoff(longest) {
    return Math.min(longest, (SECOND / 2) * 2 ** this.#fruitless);
  }

  #receive({ renew, resume }, { receipts, held, items, supply, message, standing, guidelines }) {
    Object.assign(this, { trouble: null, standing }, supply && { supply, message });
    this.#reclaims = false;

    // A task on show stays: the server keeps a late answer, and a swap would get the rest of its text.
    const lost = this.#leased.filter(({ lease }) => renew.includes(lease) && !held.includes(lease));
    for (const task of this.#leased) if (renew.includes(task.lease)) task.isLost = lost.includes(task);
    const unseen = lost.filter((task) => !task.isShown);
    this.hand = this.hand.filter((task) => !unseen.includes(task));
    for (const { lease } of unseen) this.outbox.releases.put(lease);
    if (unseen.length && !supply) this.supply = "more";

    const mayReturn = supply === "barred" || supply === "paused";
    for (const lease of mayReturn ? [] : resume.filter((lease) => !held.includes(lease))) {
      if (this.drafts.get(lease)?.draft) this.listener.onDraftLost();
      this.drafts.remove(lease);
    }
    for (const item of items) {
      const task = { ...item, revision: 0, milliseconds: 0 };
      if (resume.includes(task.lease)) {
        this.drafts.restore(task);
        this.drafts.keep(task, task.milliseconds, Date.now());
      }
      this.hand.push(task);
    }
    if (guidelines) this.listener.onGuidelines(guidelines);
    if (guidelines || items.length) this.guidelines = guidelines?.version ?? (this.guidelines || 1);
    receipts.forEach(this.listener.onReceipt);
  }

  // Stores what has been begun, and returns it. One draft on a sheet keeps the whole sheet.
  #keepBegun(seenAt) {
    const time = this.shown.reduce((sum, task) => sum + this.timeOn(task), 0);
    const isBegun = this.shown.some((task) => task.draft) || (time > BEGUN && !this.#isIdle);
    const begun = this.#leased.filter((task) => task.draft || task.milliseconds > BEGUN || (isBegun && this.shown.includes(task)));
    for (const task of begun) this.drafts.keep(task, this.timeOn(task), seenAt);
    return begun;
  }

  // What has been begun stays leased, for the next page that this person opens.
  #giveBack() {
    const begun = this.#keepBegun(0);
    for (const task of this.#leased.filter((task) => !begun.includes(task))) {
      this.outbox.releases.put(task.lease);
      this.drafts.remove(task.lease);
    }
  }

  // Nothing of a document stays on screen or in memory for someone who may no longer see it.
  #putEverythingAway() {
    this.#giveBack();
    Object.assign(this, { hand: [], shown: [], history: [], guidelines: 0 });
    this.#closings += 1;
    this.listener.onShutOut();
  }

  // Whoever uses this browser next must find no half-typed text in it.
  #signOut() {
    this.trouble = SIGNED_OUT;
    this.#putEverythingAway();
    this.drafts.clear();
    this.listener.onChange();
  }

  #leave() {
    this.#giveBack();
    this.outbox.send({}, { keepalive: true, signal: null }).catch(() => {});
  }
}
