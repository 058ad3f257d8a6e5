// Whoever uses this browser next must find no text in it: answers are sent, and drafts dropped.
import { sendLeftovers, wiringsOf } from "./leftovers.js";
import { Shelf } from "./shelf.js";

const form = document.querySelector("form[data-sign-out]");

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const person = { worker: form.dataset.signOut, headers: { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value } };
  const note = await sendLeftovers(person);
  if (note && !confirm(`${note} Sign out now?`)) return;
  for (const wiring of wiringsOf(person)) new Shelf("draft", wiring).clear();
  form.submit();
});
