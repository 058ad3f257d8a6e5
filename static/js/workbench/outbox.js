// Answers wait here, without their images, until the server has a receipt for them.
import { Shelf } from "./shelf.js";

const MOST_AT_ONCE = 100;
const TIMEOUT = 30_000;
const keyOf = ({ lease, revision }) => `${lease}/${revision}`;

class Failure extends Error {
  constructor(status) {
    super(`The server answered ${status}`);
    this.status = status;
  }
}

export class Outbox {
  constructor(wiring) {
    this.wiring = wiring;
    this.replies = new Shelf("reply", wiring);
    // Leases that are given back: for good, or for anyone to take again.
    this.skips = new Shelf("skip", wiring);
    this.releases = new Shelf("release", wiring);
    this.questions = new Shelf("question", wiring);
  }

  get unsent() {
    return this.replies.keys().length + this.questions.keys().length;
  }

  add(reply) {
    this.replies.put(keyOf(reply), reply);
  }

  clear() {
    for (const shelf of [this.replies, this.skips, this.releases, this.questions]) shelf.clear();
  }

  // Sends what waits, along with the rest of a request. If it throws, everything still waits.
  async send(request = {}, options = {}) {
    const replies = this.replies.values().sort((a, b) => a.revision - b.revision).slice(0, MOST_AT_ONCE);
    const [skip, release, asked] = [this.skips, this.releases, this.questions].map((shelf) => shelf.keys().slice(0, MOST_AT_ONCE));
    const questions = asked.map((key) => this.questions.get(key));
    const answer = await this.post({ replies, skip, release, questions, ...request }, options);
    for (const receipt of answer.receipts) {
      receipt.reply = replies.find((reply) => keyOf(reply) === keyOf(receipt));
      this.replies.remove(keyOf(receipt));
    }
    for (const lease of skip) this.skips.remove(lease);
    for (const lease of release) this.releases.remove(lease);
    for (const key of asked) this.questions.remove(key);
    return answer;
  }

  post(request, options = {}) {
    const body = JSON.stringify({ worker: this.wiring.worker, ...request });
    const attempt = () => this.fetch({ method: "POST", body, ...options });
    return attempt().catch(async (error) => {
      if (error.status !== 403) throw error;
      this.wiring.headers = (await this.fetch()).headers;
      return attempt();
    });
  }

  async fetch(options) {
    const headers = { Accept: "application/json", "Content-Type": "application/json", ...this.wiring.headers };
    const response = await fetch(this.wiring.sync_url, { headers, signal: AbortSignal.timeout(TIMEOUT), ...options });
    if (!response.ok) throw new Failure(response.status);
    return response.json();
  }
}
