export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Leaves an unchanged text alone, so that a screen reader does not say it again.
export function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export const picture = (src, alt = "") => element("img", { src, alt, draggable: false, decoding: "sync" });

// Shows an image in a `.picture` frame, turned clockwise. The stylesheet makes it fit.
export function frame(holder, image, turn = 0) {
  holder.dataset.turn = turn;
  holder.replaceChildren(image);
  const measure = () => {
    const ratio = image.naturalWidth / image.naturalHeight;
    image.style.setProperty("--ratio", turn % 180 ? 1 / ratio : ratio);
  };
  if (image.complete) measure();
  else image.onload = measure;
}

// The stylesheet shrinks the letters of a long line until all of it fits in its field.
export const fitText = (field) => field.style.setProperty("--letters", Math.max(1, field.value.length));
