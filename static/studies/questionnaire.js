// One painting and one title at a time. The next one shows at once, while the answer travels.

import { Outbox } from "./outbox.js";

const PRELOADED = 3;
const DOUBLE_TAP_MS = 350; // nobody looks at a painting so fast, so the second tap was meant for the last one
const RETRY_MS = 3000;
const GONE = 410;

const element = (id) => document.getElementById(id);
const questions = JSON.parse(element("questions").textContent);
const [form, comment] = ["answer", "comment"].map(element);
const figure = document.querySelector("figure");
const choices = [...form.querySelectorAll("button[value]")];
const outbox = new Outbox(element("trouble"), report);

let place = 0;
let shownAt = 0;
let lastTap = {};

function report(outcome) {
  if (outcome === "refused") {
    form.inert = element("sending").hidden = true;
    element("try-again").hidden = false;
  } else if (outbox.isEmpty && place === questions.length) location.replace(form.dataset.end);
  else if (outbox.isEmpty && form.inert) location.reload(); // the link was restored, or the study reopened
}

function preload(question) {
  if (question.image) return;
  const image = (question.image = Object.assign(new Image(), { alt: figure.dataset.alt, src: question.picture }));
  image.onload = () => question === questions[place] && showPicture();
  image.onerror = async () => {
    const response = await fetch(question.picture, { method: "HEAD" }).catch(() => null);
    if (response?.status === GONE && question === questions[place] && outbox.isEmpty) location.reload();
    else setTimeout(() => question.image === image && !form.inert && (image.src = question.picture), RETRY_MS);
  };
}

function showPicture() {
  const { image } = questions[place];
  const isThere = image.complete && image.naturalWidth > 0;
  figure.querySelector("img")?.remove();
  if (isThere) figure.append(image);
  element("no-picture").hidden = isThere;
  for (const choice of choices) choice.disabled = !isThere && choice.value !== "0";
  shownAt = performance.now();
}

function show(index) {
  place = index;
  document.querySelector("progress").value = questions.filter((question) => question.answer).length;
  if (place === questions.length) {
    form.hidden = figure.hidden = true;
    element("sending").hidden = false;
    if (outbox.isEmpty) report("sent");
    return;
  }
  const question = questions[place];
  questions.forEach((other, at) => (at >= place - 1 && at <= place + PRELOADED ? preload(other) : delete other.image));
  element("count").textContent = element("count").dataset.text.replace("{number}", place + 1).replace("{total}", questions.length);
  element("title").textContent = question.title;
  comment.value = question.draft ?? question.answer?.comment ?? "";
  element("remark").hidden = !comment.value;
  element("back").disabled = place === 0;
  element("next").disabled = !question.answer;
  const chosen = question.answer && String(question.answer.score ?? 0);
  for (const choice of choices) choice.setAttribute("aria-pressed", choice.value === chosen);
  showPicture();
}

function record(score) {
  const question = questions[place];
  const revision = Math.max(Date.now(), (question.answer?.revision ?? 0) + 1);
  const seconds = question.answer?.seconds ?? (performance.now() - shownAt) / 1000;
  question.answer = { score, comment: comment.value, revision, seconds };
  if (question.send) outbox.add(question.send, question.answer); // a preview has nowhere to send it
}

function saveComment() {
  const answer = questions[place]?.answer;
  if (answer && answer.comment !== comment.value) record(answer.score);
}

function forward() {
  const unanswered = questions.findIndex((question) => !question.answer);
  show(place + 1 === questions.length && unanswered >= 0 ? unanswered : place + 1);
}

for (const choice of choices) {
  choice.addEventListener("click", () => {
    if (lastTap.choice === choice && performance.now() - lastTap.at < DOUBLE_TAP_MS) return;
    lastTap = { choice, at: performance.now() };
    record(Number(choice.value) || null);
    forward();
  });
}
element("back").addEventListener("click", () => (saveComment(), show(place - 1)));
element("next").addEventListener("click", () => (saveComment(), forward()));
element("add-comment").addEventListener("click", () => {
  element("remark").hidden = false;
  comment.focus();
});
comment.addEventListener("input", () => (questions[place].draft = comment.value));
comment.addEventListener("change", saveComment);

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.altKey || event.ctrlKey || event.metaKey || form.hidden || form.inert) return;
  if (event.target === comment) {
    const isDone = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
    if (!isDone || event.isComposing) return;
    event.preventDefault();
    element("add-comment").focus();
    return;
  }
  const key = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key; // a French keyboard's digits need Shift
  const button = [...form.elements].find((control) => control.ariaKeyShortcuts?.toLowerCase() === key.toLowerCase());
  if (!button) return;
  event.preventDefault();
  button.click();
});

for (const question of questions) {
  const unsent = outbox.unsent(question.send);
  if (unsent?.revision > (question.answer?.revision ?? 0)) question.answer = unsent;
}
const firstUnanswered = questions.findIndex((question) => !question.answer);
show(firstUnanswered >= 0 ? firstUnanswered : questions.length - (outbox.isEmpty ? 1 : 0));
