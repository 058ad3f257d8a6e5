// What the server would refuse, found before it is sent. `jobs/kinds/rules.py` is the original.

export const tidy = (typed) => typed.toWellFormed().replace(/[\s\x1c-\x1f\x85]+/g, " ").trim().normalize("NFC");

// Why this text is not accepted, or "" when it is.
export function faultIn(text, { longest, allowed, pattern, re2Pattern }) {
  const letters = [...text];
  if (!text) return "Type the word or choose a flag.";
  if (letters.length > longest) return `A transcription may have at most ${longest.toLocaleString("en")} characters.`;
  if (/[\0-\x1f\x7f-\x9f\ufffe\uffff]/.test(text)) return "A transcription may not contain control characters.";
  if (text.includes("\ufffd")) return "“\ufffd” stands for a character that could not be read. Type the real one, or choose a flag.";
  const stray = allowed && letters.find((letter) => letter !== " " && !allowed.includes(letter));
  if (stray) return `“${stray}” is not allowed in this job.`;
  if (pattern && !compiled(re2Pattern).testExact(text)) return `This does not fit the pattern ${pattern}`;
  return "";
}

// A manager's pattern could hang the browser's own engine, which backtracks. RE2JS does not, and
// the page loads it only for a job that has a pattern.
const patterns = new Map();
export function compiled(pattern) {
  if (!patterns.has(pattern)) patterns.set(pattern, RE2JS.RE2JS.compile(pattern));
  return patterns.get(pattern);
}
