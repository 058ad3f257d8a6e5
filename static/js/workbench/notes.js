// Feedback and refusals arrive when the next task is already up, so each comes with its picture.
import { $, element, picture } from "./dom.js";

const FEWEST_KEPT = 3;
const list = $("#notes");

export class Notes {
  #screensLeft = 0;

  constructor({ screen, unit }) {
    this.most = Math.max(FEWEST_KEPT, screen);
    // For how many more screens a note stays up.
    this.life = screen > 1 || unit === "page" ? 1 : 5;
  }

  // How many of the notes on screen are about answers that had no effect.
  get unused() {
    return list.querySelectorAll("[data-unused]").length;
  }

  add(text, tone = "", image = "") {
    const note = element("p", { className: `notice ${tone}`, onclick: () => note.remove() }, image && picture(image), text);
    list.prepend(note);
    this.#screensLeft = this.life;
    while (list.children.length > this.most) list.lastChild.remove();
    return note;
  }

  addReceipt({ refusal, unused, feedback, is_right, reply }, image) {
    const said = reply?.text ? `You typed “${reply.text}”. ` : "";
    if (refusal) this.add(`${said}An answer was not accepted: ${refusal}`, "error", image).dataset.unused = "";
    else if (unused) this.add(said + unused, "warning", image).dataset.unused = "";
    else if (feedback) this.add(is_right ? `✓ ${feedback}` : `✗ ${said}${feedback}`, is_right ? "success" : "error", image);
  }

  nextScreen() {
    if (--this.#screensLeft === 0) this.clear();
  }

  clear() {
    list.replaceChildren();
  }
}
