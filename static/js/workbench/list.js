import { sendLeftovers } from "./leftovers.js";

const note = await sendLeftovers(JSON.parse(document.getElementById("wiring").textContent));
Object.assign(document.getElementById("leftovers"), { textContent: note, hidden: !note });
