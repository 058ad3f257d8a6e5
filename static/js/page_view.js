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

  // The fragment outlasts the redirect, so that Enter leads on to the next doubtful word, or
  // else back to this one.
  const next = document.querySelector("#doubtful .chosen + *");
  form.action = new URL(next ? `#word-${next.dataset.key}` : `#at-${word.dataset.key}`, form.action);
  form.elements.restore.hidden = !("restorable" in word.dataset);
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

const wordsOnPage = () => [...document.querySelectorAll(".page-view [data-key]")];

// The page is one stop for Tab, at the word that last had the focus. The arrows move from there.
function makeTabStop(word) {
  for (const old of document.querySelectorAll(".page-view [tabindex='0']")) old.tabIndex = -1;
  if (word) word.tabIndex = 0;
}

function ensureTabStop() {
  if (!document.querySelector(".page-view [tabindex='0']")) makeTabStop(wordsOnPage()[0]);
}

// The nearest word in a row above (-1) or below (1).
function inNextRow(word, words, direction) {
  const here = word.querySelector("rect").getBoundingClientRect();
  let [nearest, least] = [undefined, Infinity];
  for (const other of words) {
    const box = other.querySelector("rect").getBoundingClientRect();
    const down = direction * (box.top + box.bottom - here.top - here.bottom) / 2;
    const distance = 4 * down + Math.abs(box.left - here.left);
    if (down > here.height / 2 && distance < least) [nearest, least] = [other, distance];
  }
  return nearest;
}

const MOVES = {
  ArrowLeft: (word, words) => words[words.indexOf(word) - 1],
  ArrowRight: (word, words) => words[words.indexOf(word) + 1],
  ArrowUp: (word, words) => inNextRow(word, words, -1),
  ArrowDown: (word, words) => inNextRow(word, words, 1),
  Home: (_, words) => words[0],
  End: (_, words) => words.at(-1),
};

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  if (key === "Escape" && target.closest("#correction")) {
    document.querySelector(".page-view .chosen")?.focus();
  }
  if (!target.matches(".page-view [data-key]")) return;
  if (key in MOVES) MOVES[key](target, wordsOnPage())?.focus();
  else if (key === "Enter" || key === " ") choose(target.dataset.key);
  else return;
  event.preventDefault();
});

document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".page-view [data-key]")) makeTabStop(target);
});
document.addEventListener("htmx:afterSwap", ensureTabStop);
ensureTabStop();

const wordAt = (key) => document.querySelector(`.page-view [data-key="${CSS.escape(key)}"]`);
if (location.hash.startsWith("#at-")) wordAt(location.hash.replace("#at-", ""))?.focus();
if (location.hash.startsWith("#word-")) choose(location.hash.replace("#word-", ""));
document.querySelector(".page-view .hit")?.scrollIntoView({ block: "center" });
