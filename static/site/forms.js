// What every page's forms share: names offered while typing, lists of tags, copying, and guards against slips.

async function offerNames(input) {
  const typed = input.value;
  const response = await fetch(`${input.list.dataset.source}?${new URLSearchParams({ q: typed })}`);
  if (!response.ok || response.redirected) return;
  const { names } = await response.json();
  if (input.value === typed) input.list.replaceChildren(...names.map((name) => new Option("", name)));
}

function addTag(input) {
  const widget = input.closest(".tag-input");
  const chip = widget.querySelector("template").content.cloneNode(true);
  chip.querySelector("input").value = chip.querySelector("span").textContent = input.value.trim();
  widget.querySelector(".chips").append(chip);
  input.value = "";
}

document.addEventListener("input", ({ target }) => {
  if (target.list?.dataset.source) offerNames(target).catch(() => {}); // typing works without the offers
});

document.addEventListener(
  "keydown",
  (event) => {
    const { target } = event;
    if (event.key !== "Enter" || event.isComposing || event.ctrlKey || event.metaKey) return;
    if (!target.matches(".tag-input > input") || !target.value.trim()) return;
    event.preventDefault();
    addTag(target);
  },
  { capture: true },
);

for (const input of document.querySelectorAll("[data-select]")) input.select();

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const input = document.getElementById(button.dataset.copy);
    input.select(); // all that a page without HTTPS may do
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(input.value);
    button.textContent = button.dataset.copied;
  });
}

// A second press while the first is on its way would act twice, or conflict with the first.
const PATIENCE_MS = 3000;
let submittedAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("method") !== "post") return;
  if (performance.now() - submittedAt < PATIENCE_MS) event.preventDefault();
  else submittedAt = performance.now();
});
addEventListener("pageshow", () => (submittedAt = -Infinity));

// Leaving by a link would lose what was entered. Every button that posts is a deliberate way out.
let hasUnsavedEntries = false;
document.addEventListener("input", ({ target }) => {
  hasUnsavedEntries ||= Boolean(target.closest("[data-warn-unsaved]"));
});
addEventListener("beforeunload", (event) => {
  if (hasUnsavedEntries && performance.now() - submittedAt > PATIENCE_MS) event.preventDefault();
});

// A page that waits for a worker reloads itself, which would cancel a click on its way. If that click leads to no new
// page, as with a download, a later answer reloads it.
const LEAVING_MS = 5000;
let leftAt = -Infinity;
addEventListener("beforeunload", () => (leftAt = performance.now()));
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const wouldReload = event.detail.xhr.getResponseHeader("HX-Refresh");
  if (wouldReload && performance.now() - leftAt < LEAVING_MS) event.preventDefault();
});
