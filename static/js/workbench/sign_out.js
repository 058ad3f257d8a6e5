// Whoever uses this browser next must find no text in it: answers are sent, and drafts dropped.
import { Drafts } from "./drafts.js";
import { sendLeftovers, wiringsOf } from "./leftovers.js";
import { announceSignOut } from "./tabs.js";

// Dropping a draft that took longer than this is worth a question.
const WORTH_KEEPING = 20_000;
const form = document.querySelector("form[data-sign-out]");

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const person = { worker: form.dataset.signOut, headers: { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value } };
  const notes = [await sendLeftovers(person)].filter(Boolean);
  const shelves = wiringsOf(person).map((wiring) => new Drafts(wiring));
  const hasBegun = shelves.flatMap((drafts) => drafts.values()).some((kept) => kept.draft && kept.milliseconds > WORTH_KEEPING);
  if (hasBegun) notes.push("Work that you have begun and not saved will be dropped.");
  if (notes.length && !confirm(`${notes.join(" ")} Sign out now?`)) return;
  for (const drafts of shelves) drafts.clear();
  announceSignOut();
  form.submit();
});
