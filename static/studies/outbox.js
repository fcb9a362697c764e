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

const kept = (url) => withStorage((storage) => JSON.parse(storage.getItem(url)));

/** The URLs of what earlier visits left unsent. All of one rater's hold their `seat`. */
const leftOver = (seat) => (withStorage(Object.keys) ?? []).filter((url) => url.includes(`/${seat}/`));

export function forget(seat) {
  for (const url of leftOver(seat)) localStorage.removeItem(url);
}

export class Outbox {
  #waiting; // by URL
  #isSending = false;
  #isRefused = false;

  /** `notice` is that of `rater/trouble.html`. `listener` hears "sent" once nothing waits, or else "offline", "stale" or "refused". */
  constructor(notice, listener = () => {}) {
    this.notice = notice;
    this.listener = listener;
    this.#waiting = new Map(leftOver(notice.dataset.seat).map((url) => [url, kept(url)]));
    addEventListener("online", () => this.#send());
    // After a refusal, staying on the page would send nothing.
    addEventListener("beforeunload", (event) => this.isEmpty || this.#isRefused || event.preventDefault());
    if (!this.isEmpty) this.#send();
  }

  get isEmpty() {
    return this.#waiting.size === 0;
  }

  unsent(url) {
    return this.#waiting.get(url);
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
    this.#isRefused = outcome[0] === "refused";
    if (outcome[0] === "offline") setTimeout(() => this.#send(), RETRY_MS);
    this.#report(...outcome);
  }

  #report(outcome, reason = "") {
    const text = outcome === "sent" ? "" : `${reason} ${this.notice.dataset[outcome]}`;
    if (this.notice.textContent !== text) this.notice.textContent = text; // or a screen reader would say it at every retry
    this.notice.hidden = !text;
    this.listener(outcome);
  }

  async #post(url, answer) {
    const response = await fetch(url, {
      method: "POST",
      headers: { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value },
      body: new URLSearchParams({ ...answer, score: answer.score ?? 0 }),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.status === 403) return ["stale"];
    const { stored, error } = await response.json(); // a hotel's sign-in page is no JSON, and counts as offline
    if (!stored) return error ? ["refused", error] : ["offline"];
    if (this.#waiting.get(url) === answer) this.#waiting.delete(url);
    if (kept(url)?.revision <= answer.revision) withStorage((storage) => storage.removeItem(url));
    return ["sent"];
  }
}
