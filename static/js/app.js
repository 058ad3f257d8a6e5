// Behaviour that every page shares, switched on by attributes.
import "./chart.js";
import "./page_view.js";
import "./uploads.js";
import "./workbench/sign_out.js";

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
}, { capture: true });

// The old page stays on screen until the server answers, so the button shows that it was heard.
document.addEventListener("submit", ({ target, submitter, defaultPrevented }) => {
  if (submitter && target.method === "post" && !defaultPrevented) submitter.ariaBusy = true;
});

// In a long form the first mistake may be out of sight.
document.querySelector("form[method=post] [aria-invalid=true]")?.focus();

// A long menu scrolls, and each new page would otherwise show its top again. Unlike this,
// scrollIntoView would also move the place from which Tab starts.
const menu = document.getElementById("menu");
const openItem = menu.querySelector("[aria-current]")?.getBoundingClientRect();
const footer = menu.querySelector("footer").getBoundingClientRect();
if (openItem) menu.scrollTop += openItem.bottom + openItem.height - footer.top;

addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("button[aria-busy]")) button.ariaBusy = null;
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-fill]");
  if (button) document.getElementById(button.dataset.fill).value = button.value;
});

for (const type of ["dragenter", "dragleave", "drop"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.type === "file") target.classList.toggle("dragging", type === "dragenter");
  });
}

// On a phone a wide table's rows become cards, in which each cell names its column.
function nameCells() {
  for (const { tHead, tBodies } of document.querySelectorAll(".table table")) {
    const names = [...tHead.rows[0].cells].map((heading) =>
      heading.querySelector(".visually-hidden") ? "" : heading.textContent);
    for (const cell of tBodies[0].querySelectorAll("td")) cell.dataset.name = names[cell.cellIndex];
  }
}
nameCells();
document.addEventListener("htmx:afterSwap", nameCells);

// A region that refreshes itself waits while somebody is using it, or nobody can see it.
// A button that was replaced while it is held down would lose the click.
function mustWait(region) {
  if (!region.matches("[hx-trigger^=every]")) return false;
  const selection = getSelection();
  return (
    document.hidden ||
    region.querySelector(":focus-visible") ||
    document.querySelector("main:active, .page-header :focus-visible, .htmx-request .sending") ||
    (!selection.isCollapsed && region.contains(selection.anchorNode)) ||
    [...region.querySelectorAll(".table")].some((table) => table.scrollLeft > 0)
  );
}
document.addEventListener("htmx:beforeRequest", (event) => mustWait(event.target) && event.preventDefault());
// They may also have begun while the request was under way.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (mustWait(detail.requestConfig.elt)) detail.shouldSwap = false;
});

document.addEventListener("htmx:afterRequest", ({ detail: { successful, xhr, requestConfig } }) => {
  const toast = document.getElementById("toast");
  // A region's refresh does not hide the news that an upload failed.
  if (successful && toast.dataset.verb === requestConfig.verb) toast.hidden = true;
  if (successful) return;
  toast.hidden = false;
  toast.dataset.verb = requestConfig.verb;
  if (xhr.getResponseHeader("Content-Type") === "application/json") {
    toast.textContent = JSON.parse(xhr.response).error;
  } else if (requestConfig.verb === "post") {
    toast.textContent = "The upload failed. Check your connection, and send at most 1,000 files.";
  } else {
    toast.textContent = "This page could not be updated.";
  }
});
