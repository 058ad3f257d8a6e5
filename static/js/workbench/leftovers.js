// What closed workbenches left in this browser.
import { Outbox } from "./outbox.js";
import { storedKeys } from "./shelf.js";

export function wiringsOf({ worker, headers }) {
  const own = storedKeys().map((key) => key.split(" ")).filter(([, owner]) => owner === worker);
  return [...new Set(own.map(([, , url]) => url))].map((sync_url) => ({ worker, headers, sync_url }));
}

// Returns what the person should be told.
export async function sendLeftovers(person) {
  let unsaved = 0;
  const notes = new Set();
  for (const wiring of wiringsOf(person)) {
    const outbox = new Outbox(wiring);
    try {
      const { receipts } = await outbox.send();
      for (const { refusal, unused } of receipts) {
        if (refusal || unused) notes.add(`About an earlier answer: ${refusal || unused}`);
      }
    } catch (error) {
      const jobIsGone = error.status === 404;
      if (jobIsGone) outbox.clear();
    }
    unsaved += outbox.unsent;
  }
  if (unsaved) notes.add(`Earlier answers not yet saved: ${unsaved}. This browser keeps them and tries again when you come back.`);
  return [...notes].join(" ");
}
