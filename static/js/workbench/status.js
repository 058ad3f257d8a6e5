// The top bar, and what is said in place of a task when there is none.
import { $, write } from "./dom.js";

const PACE_SAMPLES = 30;
const REST = {
  held: ["The rest is open elsewhere", "What is left is on other people's screens, or in another of your tabs. It comes here by itself if they leave it."],
  finished: ["Finished", "There is nothing left for you in this job, and all your answers have been sent."],
  paused: ["Paused", "This page carries on by itself when the job does."],
  barred: ["Not open to you", ""],
  cut: ["Waiting for the server", "You have answered everything that was loaded."],
  locked: ["Put away", "The documents have been taken off this screen. Your own work is kept."],
};
const TROUBLE = {
  0: "The server is not answering. Keep working: your answers wait in this browser and are sent when it is back.",
  401: "You are signed out. Your answers wait in this browser and are sent when you sign in again.",
  403: "The server no longer lets this account do this work. Reload to see why: your answers wait in this browser.",
  404: "This job is no longer there.",
};

export function stateOf({ shown, trouble, supply, outbox }) {
  if (shown.length) return "working";
  if (trouble !== null) return trouble && trouble in TROUBLE ? "locked" : "cut";
  return supply === "more" || outbox.unsent ? "loading" : supply;
}

export function showState(state, { trouble, message }) {
  const rests = state !== "working" && state !== "loading";
  const [title, text] = REST[state] ?? ["One moment", ""];
  $("#bench").dataset.state = state;
  $("#task").hidden = rests;
  $("#rest").hidden = !rests;
  write($("#rest h2"), title);
  write($("#rest p"), (trouble === null && message) || text);
  $("#trouble").hidden = trouble === null;
  write($("#trouble span"), trouble === null ? "" : (TROUBLE[trouble] ?? TROUBLE[0]));
  $("#trouble a")?.toggleAttribute("hidden", trouble !== 401);
}

function showFigure(figure, value, suffix = "") {
  figure.parentElement.hidden = !Number.isFinite(value);
  write(figure, Math.round(value).toLocaleString() + suffix);
}

// `durations` are the milliseconds that each first answer on this page took.
export function showFigures({ standing, outbox, hand }, durations, { screen, unit }) {
  const recent = durations.slice(-PACE_SAMPLES * screen);
  const period = unit === "page" ? 3_600_000 : 60_000;
  const count = standing?.answers + outbox.replies.values().filter((reply) => !reply.revision).length;
  showFigure($("#count"), count);
  // A crowd worker sees what is left of their batch, and anyone else what is left of the job.
  const left = standing?.goal ? standing.goal - count : standing?.left;
  // The job's own count leaves out tests, and may be a moment old.
  showFigure($("#left"), Math.max(left, Math.min(hand.length, 1)));
  showFigure($("#pace"), (period * recent.length) / recent.reduce((sum, one) => sum + one, 0));
  showFigure($("#accuracy"), 100 * (standing?.accuracy ?? NaN), "%");
  write($("#count").previousElementSibling, unit + (count === 1 ? "" : "s"));
}

export function showSaved({ outbox: { unsent }, trouble }, unused) {
  const [text, tone] =
    unsent && trouble !== null ? [`${unsent} not yet saved`, "warn"]
    : unsent ? [`${unsent} to send`, ""]
    : unused ? [`${unused} not used`, "warn"]
    : ["All saved", "good"];
  write($("#saved"), text);
  $("#saved").dataset.tone = tone;
}
