// Answers wait here, without their images, until the server has a receipt for them.
import { Shelf } from "./shelf.js";

const MOST_AT_ONCE = 100;
const TIMEOUT = 30_000;
const keyOf = ({ lease, revision }) => `${lease}/${revision}`;

export class Failure extends Error {
  constructor(status) {
    super(`The server answered ${status}`);
    this.status = status;
  }
}

export class Outbox {
  constructor(wiring) {
    this.wiring = wiring;
    this.replies = new Shelf("reply", wiring);
    this.skips = new Shelf("skip", wiring);
  }

  add(reply) {
    this.replies.put(keyOf(reply), reply);
  }

  skip(lease) {
    this.skips.put(lease, lease);
  }

  // Sends what waits, along with the rest of a request. If it throws, everything still waits.
  async send(request = {}, options = {}) {
    const replies = this.replies.values().sort((a, b) => a.revision - b.revision).slice(0, MOST_AT_ONCE);
    const skip = this.skips.values().slice(0, MOST_AT_ONCE);
    const body = JSON.stringify({ worker: this.wiring.worker, replies, skip, ...request });
    const post = () => this.fetch({ method: "POST", body, ...options });
    const answer = await post().catch(async (error) => {
      if (error.status !== 403) throw error;
      this.wiring.headers = (await this.fetch()).headers;
      return post();
    });
    for (const receipt of answer.receipts) {
      receipt.reply = replies.find((reply) => keyOf(reply) === keyOf(receipt));
      this.replies.remove(keyOf(receipt));
    }
    for (const lease of skip) this.skips.remove(lease);
    return answer;
  }

  async fetch(options) {
    const headers = { Accept: "application/json", "Content-Type": "application/json", ...this.wiring.headers };
    const response = await fetch(this.wiring.sync_url, { headers, signal: AbortSignal.timeout(TIMEOUT), ...options });
    if (!response.ok) throw new Failure(response.status);
    return response.json();
  }
}
