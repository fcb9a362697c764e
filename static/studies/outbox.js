// Answers wait here, and in the browser's storage, until the server says that it has them.

const RETRY_MS = 2000;
const PATIENCE_MS = 15000;

// Storage may be full or forbidden. The page then warns before it closes on an unsent answer, as it does anyway.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export class Outbox {
  #waiting = new Map(); // by URL
  #isSending = false;

  /** `report` hears "sent" once nothing waits, or else "offline", "stale", or "refused" with the reason. */
  constructor(csrfToken, report) {
    this.csrfToken = csrfToken;
    this.report = report;
    addEventListener("online", () => this.#send());
    addEventListener("beforeunload", (event) => this.isEmpty || event.preventDefault());
  }

  get isEmpty() {
    return this.#waiting.size === 0;
  }

  /** What an earlier visit left unsent. */
  leftOver(url) {
    return withStorage((storage) => JSON.parse(storage.getItem(url)));
  }

  add(url, answer) {
    this.#waiting.set(url, answer);
    withStorage((storage) => storage.setItem(url, JSON.stringify(answer)));
    this.#send();
  }

  async #send() {
    if (this.#isSending) return;
    this.#isSending = true;
    let outcome = ["sent"];
    while (!this.isEmpty && outcome[0] === "sent") {
      const [[url, answer]] = this.#waiting;
      outcome = await this.#post(url, answer).catch(() => ["offline"]);
    }
    this.#isSending = false;
    if (outcome[0] === "offline") setTimeout(() => this.#send(), RETRY_MS);
    this.report(...outcome);
  }

  async #post(url, answer) {
    const response = await fetch(url, {
      method: "POST",
      headers: { "X-CSRFToken": this.csrfToken },
      body: new URLSearchParams({ ...answer, score: answer.score ?? 0 }),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.status === 403) return ["stale"];
    const { stored, error } = await response.json(); // a hotel's sign-in page is no JSON, and counts as offline
    if (!stored) return error ? ["refused", error] : ["offline"];
    if (this.#waiting.get(url) === answer) this.#waiting.delete(url);
    if (this.leftOver(url)?.revision <= answer.revision) withStorage((storage) => storage.removeItem(url));
    return ["sent"];
  }
}
