// Behaviour that every page shares, switched on by attributes.
import "./chart.js";

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
}, { capture: true });

// A large upload keeps the old page on screen for a long while.
document.addEventListener("submit", ({ target, submitter, defaultPrevented }) => {
  const hasFiles = [...target.querySelectorAll("[type=file]")].some(({ files }) => files.length);
  if (hasFiles && submitter && !defaultPrevented) submitter.textContent = "Uploading…";
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-autosubmit]")) target.form.requestSubmit();
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
});

for (const type of ["dragenter", "dragleave", "drop"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.type === "file") target.classList.toggle("dragging", type === "dragenter");
  });
}

// A region that refreshes itself waits while somebody is using it, or nobody can see it.
document.addEventListener("htmx:beforeRequest", (event) => {
  const { target, requestConfig } = event.detail;
  if (requestConfig.triggeringEvent) return;
  const selection = getSelection();
  const inUse =
    target.querySelector(":focus-visible") ||
    (!selection.isCollapsed && target.contains(selection.anchorNode)) ||
    [...target.querySelectorAll(".table")].some((table) => table.scrollLeft > 0);
  const repeats = event.target.getAttribute("hx-trigger")?.includes("every");
  if (repeats && (document.hidden || inUse)) event.preventDefault();
});

const toast = document.getElementById("toast");
document.addEventListener("htmx:afterRequest", ({ detail: { successful, xhr } }) => {
  const refused = xhr.getResponseHeader("Content-Type") === "application/json";
  toast.hidden = Boolean(successful);
  if (successful) return;
  toast.textContent = refused ? JSON.parse(xhr.response).error : "This page could not be updated.";
});
