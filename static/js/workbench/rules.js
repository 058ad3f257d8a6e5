// What the server would refuse, found before it is sent. `jobs/kinds/rules.py` is the original.

export const tidy = (typed) => typed.toWellFormed().replace(/[\s\x1c-\x1f\x85]+/g, " ").trim().normalize("NFC");

// Why this text is not accepted, or "" when it is.
export function faultIn(text, { longest, allowed, pattern, automaton }) {
  const letters = [...text];
  if (!text) return "Type the word or choose a flag.";
  if (letters.length > longest) return `A transcription may have at most ${longest.toLocaleString("en")} characters.`;
  if (/[\0-\x1f\x7f-\x9f\ufffe\uffff]/.test(text)) return "A transcription may not contain control characters.";
  const stray = allowed && letters.find((letter) => letter !== " " && !allowed.includes(letter));
  if (stray) return `“${stray}” is not allowed in this job.`;
  if (automaton && !matches(letters, automaton)) return `This does not fit the pattern ${pattern}`;
  return "";
}

// The server compiles the pattern. No text of a manager's is ever run as a regular expression.
function matches(letters, { sets, states, start }) {
  const reach = (starts) => {
    const reached = new Set(starts);
    for (const state of reached) if (states[state][0] < 0) states[state][1].forEach((next) => reached.add(next));
    return [...reached];
  };
  let active = reach([start]);
  for (const letter of letters) {
    const fits = sets.map((edges) => edges.filter((edge) => edge <= letter.codePointAt(0)).length % 2);
    active = reach(active.filter((state) => fits[states[state][0]]).map((state) => states[state][1][0]));
  }
  return active.includes(0);
}
