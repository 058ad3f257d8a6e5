// Choosing a word, on the page or in the list of doubtful ones, readies it for correction.
const form = document.getElementById("correction");

document.addEventListener("click", ({ target }) => {
  const chosen = target.closest("[data-key]");
  if (!chosen || !getSelection().isCollapsed) return;
  const word = document.querySelector(`.page-view [data-key="${chosen.dataset.key}"]`);
  document.querySelector(".page-view .chosen")?.classList.remove("chosen");
  word.classList.add("chosen");
  word.scrollIntoView({ block: "nearest" });
  form.hidden = false;
  form.elements.position.value = word.dataset.key;
  form.elements.text.value = word.dataset.text;
  form.elements.text.select();
});

document.querySelector(".page-view .hit")?.scrollIntoView({ block: "center" });
