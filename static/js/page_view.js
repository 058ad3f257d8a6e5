// A word on the page and its entry in a list share a data-key. Choosing either shows both.
const MARGIN = 0.4;

function choose(key) {
  for (const old of document.querySelectorAll(".chosen")) old.classList.remove("chosen");
  for (const twin of document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)) {
    twin.classList.add("chosen");
    twin.scrollIntoView({ block: "nearest" });
  }
  const form = document.getElementById("correction");
  const word = document.querySelector(".page-view .chosen");
  if (form && word) readyCorrection(form, word);
}

function readyCorrection(form, word) {
  const { a, b, c, d, e: x, f: y } = word.transform.baseVal[0].matrix;
  const [left, top] = [x + Math.min(a, 0) + Math.min(c, 0), y + Math.min(b, 0) + Math.min(d, 0)];
  const [width, height] = [Math.abs(a) + Math.abs(c), Math.abs(b) + Math.abs(d)];
  const margin = MARGIN * Math.min(width, height);
  const view = [left - margin, top - margin, width + 2 * margin, height + 2 * margin];
  form.querySelector("svg").setAttribute("viewBox", view.join(" "));
  form.querySelector("rect").setAttribute("transform", word.getAttribute("transform"));

  // The fragment outlasts the redirect, so that Enter leads on to the next doubtful word.
  const next = document.querySelector(".word-list .chosen + *");
  form.action = new URL(next ? `#word-${next.dataset.key}` : "", form.action);
  form.hidden = false;
  form.elements.position.value = word.dataset.key;
  form.elements.text.value = word.dataset.text;
  form.elements.text.focus();
  form.elements.text.select();
}

document.addEventListener("click", ({ target }) => {
  const chosen = target.closest("[data-key]");
  if (chosen && getSelection().isCollapsed) choose(chosen.dataset.key);
});

if (location.hash.startsWith("#word-")) choose(location.hash.replace("#word-", ""));
document.querySelector(".page-view .hit")?.scrollIntoView({ block: "center" });
