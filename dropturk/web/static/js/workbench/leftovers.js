// On the list of work: send the answers that a closed workbench left behind.
import { Outbox } from "./outbox.js";
import { storedKeys } from "./shelf.js";

const wiring = JSON.parse(document.getElementById("wiring").textContent);
const notice = document.getElementById("leftovers");
const own = storedKeys().map((key) => key.split(" ")).filter(([, worker, , shelf]) => worker === wiring.worker && shelf !== "draft");

let unsaved = 0;
const refusals = new Set();
for (const sync_url of new Set(own.map(([, , url]) => url))) {
  const outbox = new Outbox({ ...wiring, sync_url });
  try {
    const { receipts } = await outbox.send();
    for (const { refusal } of receipts) if (refusal) refusals.add(`An earlier answer was not accepted: ${refusal}`);
  } catch (error) {
    const jobIsGone = error.status === 404;
    if (jobIsGone) outbox.clear();
  }
  unsaved += outbox.replies.keys().length;
}
if (unsaved) refusals.add(`Earlier answers not yet saved: ${unsaved}. This browser keeps them and tries again when you come back.`);
notice.textContent = [...refusals].join(" ");
notice.hidden = !refusals.size;
