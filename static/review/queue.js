import { actions, isTextField } from "./shortcuts.js";

const FIRST_GLANCE_MS = 800;

const form = document.getElementById("review");
const title = form.elements.title;
const noTitle = form.querySelector("[name=picked_title][value='']");
const moreTags = document.getElementById("more-tags");
const manner = document.getElementById("manner");
const rows = [...form.querySelectorAll(".tag-choice")];
const likelyRows = rows.filter((row) => !moreTags?.contains(row));
let current = 0;

function moveTo(position, { focus = true } = {}) {
  const shown = moreTags?.open ? rows.length : likelyRows.length;
  current = Math.max(0, Math.min(position, shown - 1));
  rows.forEach((row, index) => row.classList.toggle("current", index === current && shown > 0));
  if (focus) rows[current]?.focus();
}

function answer(kind) {
  const box = form.querySelector(`.tag-choice.current .${kind} input`);
  box?.click();
  if (box?.checked) moveTo(current + 1);
}

function acceptUnanswered() {
  for (const row of likelyRows) {
    if (!row.querySelector(":checked")) row.querySelector(".accept input").click();
  }
}

function isAnswered() {
  return Boolean(title.value || form.querySelector("[type=checkbox]:checked"));
}

function editTitle() {
  title.focus();
  title.setSelectionRange(title.value.length, title.value.length);
}

form.addEventListener("click", ({ target }) => {
  if (target.name === "picked_title") title.value = target.value;
  const row = target.closest(".tag-choice");
  if (row && target.type === "checkbox") {
    for (const box of row.querySelectorAll("input")) box.checked &&= box === target;
    moveTo(rows.indexOf(row), { focus: false });
  }
});

// Whatever is typed into an emptied field is no longer an edit of the suggestion.
title.addEventListener("input", () => (noTitle.checked ||= !title.value.trim()));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  const savesAnywhere = key === "Enter" && (event.ctrlKey || event.metaKey);
  if (isTextField(target) && !savesAnywhere) {
    if (key !== "Enter" && key !== "Escape") return;
    event.preventDefault();
    target.blur();
  } else if (savesAnywhere || (key === "Enter" && !target.matches("a, button, summary"))) {
    event.preventDefault();
    // A key held down or pressed twice must not review a painting that nobody has seen.
    if (!event.repeat && (isAnswered() || performance.now() > FIRST_GLANCE_MS)) form.requestSubmit();
  }
});

// After a click with the mouse, Enter should still save rather than press the same thing again.
document.addEventListener("click", (event) => event.detail && event.target.closest("summary, [hx-get], [hx-post]")?.blur());

if (moreTags) {
  moreTags.open = Boolean(moreTags.querySelector(":checked"));
  moreTags.addEventListener("toggle", () => {
    // The focus goes along if it is on a tag, or two would look marked.
    moveTo(moreTags.open ? likelyRows.length : current, { focus: rows.includes(document.activeElement) });
  });
}

if (manner) {
  const artist = form.elements.manner;
  manner.addEventListener("toggle", () => manner.open && artist.focus());
  artist.addEventListener("keydown", ({ key }) => key === "Enter" && manner.querySelector("button").click());
}

for (const key of ["j", "ArrowDown"]) actions.set(key, () => moveTo(current + 1));
for (const key of ["k", "ArrowUp"]) actions.set(key, () => moveTo(current - 1));
actions.set("a", () => answer("accept"));
actions.set("x", () => answer("reject"));
actions.set("Shift+a", acceptUnanswered);
actions.set("w", () => form.querySelector(".tag-choice.current .why")?.click());
actions.set("e", editTitle);
actions.set("p", () => form.elements.make_primary?.click());
actions.set("t", () => form.querySelector(".tag-input > input").focus());
moveTo(0, { focus: false });
