// Binds and lists the keys that the page's buttons declare in aria-keyshortcuts.
import { $, $$, element } from "./dom.js";

const NAMES = { Control: "Ctrl", Escape: "Esc", ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", PageUp: "PgUp", PageDown: "PgDn" };
// These act on the answer. Anywhere else they keep their usual meaning.
const FIELD_KEYS = /^(Shift\+)?(Enter|Tab|Escape|Arrow\w+|Page\w+)$/;

const keysOf = (button) => button.getAttribute("aria-keyshortcuts").split(" ");
const spell = (keys) => keys.split("+").map((key) => NAMES[key] ?? key).join(" ");

// The key's name, or nothing if it may be part of typing.
export function chordOf(event) {
  const { ctrlKey, metaKey, altKey, shiftKey, key, code } = event;
  // Safari ends a composition before its last keydown, which only this code gives away.
  if (event.isComposing || event.keyCode === 229) return;
  // Windows reports AltGr as Ctrl with Alt, and types characters with Alt and the keypad.
  if (event.getModifierState("AltGraph") || (altKey && (ctrlKey || code.startsWith("Numpad")))) return;
  if (metaKey && !/^(z|Enter)$/i.test(key)) return;
  // Digits, and letters on other alphabets' keyboards, go by where the key is.
  const isPlain = key.length > 1 || /[a-z]/i.test(key);
  const name = /^Digit(\d)/.exec(code)?.[1] ?? (isPlain ? key : (/^Key(\w)/.exec(code)?.[1] ?? key));
  const modifiers = [(ctrlKey || metaKey) && "Control", altKey && "Alt", shiftKey && "Shift"];
  return [...modifiers.filter(Boolean), name.length === 1 ? name.toUpperCase() : name].join("+");
}

// `run(command, value, event)` returns false to leave the key to the browser.
export function bindKeys(run, focus) {
  const buttons = $$("[data-command]");
  const bound = new Map(buttons.flatMap((button) => keysOf(button).map((keys) => [keys, button])));
  for (const button of buttons) {
    const spellings = keysOf(button).map(spell);
    $("#keys dl").append(element("dt", {}, button.textContent), element("dd", {}, ...spellings.map((keys) => element("kbd", {}, keys))));
    button.append(element("kbd", { ariaHidden: "true" }, spellings[0]));
    button.addEventListener("click", (event) => run(button.dataset.command, button.value, event));
  }

  addEventListener("keydown", (event) => {
    const chord = chordOf(event);
    const dialog = $("dialog[open]");
    if (dialog) return choose(dialog, chord, event);
    const button = bound.get(chord);
    const isElsewhere = event.target.matches("a, summary, button:not(#entry .primary), [tabindex]");
    if (button && !(isElsewhere && FIELD_KEYS.test(chord))) {
      if (run(button.dataset.command, button.value, event) !== false) event.preventDefault();
    } else if (/^(\S|Dead|Process|Backspace)$/u.test(event.key) && !event.target.matches("input")) {
      focus();
    }
  });
  // A click on anything that needs no focus leaves it in the field.
  addEventListener("mousedown", (event) => {
    if (event.target.closest("#bench") && !event.target.closest("input, aside details")) event.preventDefault();
  });
  $("aside").addEventListener("pointerup", () => getSelection().type !== "Range" && focus());
}

// Ctrl may still be down from the flag's own key.
function choose(dialog, chord, event) {
  const digit = chord?.replace("Control+", "");
  const choice = $$("button", dialog).find((button) => $("kbd", button)?.textContent === digit);
  if (!choice || !dialog.matches(".choices")) return;
  event.preventDefault();
  if (!event.repeat) choice.click();
}

// Calls back with the chosen value. It does so within the key's own event, before the next key.
export function ask(dialog, then) {
  $("form", dialog).onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    if (event.submitter.value) then(event.submitter.value);
  };
  // The second half of a double click on the button that opened it must choose nothing.
  dialog.onclick = (event) => {
    if (event.detail > 1) event.preventDefault();
  };
  dialog.showModal();
}
