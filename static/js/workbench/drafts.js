// Unfinished work, kept in the browser so that it survives a reload, a crash or an expired sign-in.
//
// A record holds the lease, the draft, the time spent so far, and when its tab was last alive.
import { Shelf } from "./shelf.js";

// A hidden tab's timers run once a minute. A draft untouched for longer has lost its tab.
const ORPHANED = 90_000;

export class Drafts extends Shelf {
  // A view whose drafts repeat the model's readings has `shelve` and `unshelve`, to leave them out.
  constructor(wiring, view = {}) {
    super("draft", wiring);
    this.view = view;
  }

  keep(task, milliseconds, seenAt) {
    const draft = task.draft && (this.view.shelve?.(task, task.draft) ?? task.draft);
    this.put(task.lease, { lease: task.lease, draft, milliseconds: Math.round(milliseconds), seenAt });
  }

  restore(task) {
    const { draft, milliseconds = 0 } = this.get(task.lease) ?? {};
    Object.assign(task, { milliseconds, isShown: true, draft: draft && (this.view.unshelve?.(task, draft) ?? draft) });
  }

  orphans() {
    return this.values().filter(({ seenAt }) => Date.now() - seenAt > ORPHANED).map(({ lease }) => lease);
  }

  orphanAll() {
    for (const record of this.values()) this.put(record.lease, { ...record, seenAt: 0 });
  }
}
