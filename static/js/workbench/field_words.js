// Runs of a page's words, which is what a value is picked as. A run is [first, last] in one row.
const middle = (box, axis) => (box[axis] + box[axis + 2]) / 2;
const squeezed = (text) => text.toUpperCase().replace(/\s/g, "");

export const textOf = (words, [first, last]) =>
  words.slice(first, last + 1).map((word, index) => (index && !word.glued ? " " : "") + word.text).join("");

export const says = (words, run, text) => squeezed(textOf(words, run)) === squeezed(text);

export function boxOf(words, [first, last]) {
  const boxes = words.slice(first, last + 1).map((word) => word.box);
  return [Math.min, Math.min, Math.max, Math.max].map((pick, side) => pick(...boxes.map((box) => box[side])));
}

// On a tilted page a box also covers parts of other rows, so the row with most words in it wins.
export function runUnder(words, box) {
  const isInside = (word) => [0, 1].every((axis) => box[axis] <= middle(word.box, axis) && middle(word.box, axis) <= box[axis + 2]);
  const inside = box ? [...words.keys()].filter((index) => isInside(words[index])) : [];
  const [row] = [...Map.groupBy(inside, (index) => words[index].row).values()].sort((a, b) => b.length - a.length);
  return row && [row[0], row.at(-1)];
}

// The words that stand together with this one, between wide gaps.
export const cellOf = (words, index) =>
  [words.findIndex((word) => word.cell === words[index].cell), words.findLastIndex((word) => word.cell === words[index].cell)];

// The runs whose text starts with what was typed, each to the end of the word that is being typed.
export function matches(words, typed) {
  const wanted = squeezed(typed);
  return [...words.keys()].flatMap((first) => {
    let text = "";
    for (let last = first; wanted && words[last]?.row === words[first].row && wanted.startsWith(text); last++) {
      text += squeezed(words[last].text);
      if (text.startsWith(wanted) || text.replace(/^[$€£¥₹]/, "").startsWith(wanted)) return [[first, last]];
    }
    return [];
  });
}

// The same place one row up (-1) or down (1). A run that filled its cell takes the whole cell there.
export function inNextRow(words, run, direction) {
  const row = words[run[0]].row + direction;
  const box = boxOf(words, run);
  const distance = (index) => Math.min(...[0, 2].map((side) => Math.abs(words[index].box[side] - box[side])));
  const [nearest] = [...words.keys()].filter((index) => words[index].row === row).sort((a, b) => distance(a) - distance(b));
  if (nearest === undefined) return;
  const [first, last] = cellOf(words, nearest);
  const endsItsCell = run[1] === cellOf(words, run[0])[1];
  const startsItsCell = run[0] === cellOf(words, run[0])[0];
  if (startsItsCell && endsItsCell) return [first, last];
  return [nearest, endsItsCell && run[1] > run[0] ? last : nearest];
}
