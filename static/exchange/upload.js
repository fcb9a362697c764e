// Sends pictures one by one, so that each gets its own answer and one bad file costs nothing else.

const UPLOADS_AT_ONCE = 2;
const SYSTEM_FILE = /^(\.|__macosx$|thumbs\.db$|desktop\.ini$)/i;

const form = document.getElementById("upload");
const results = document.getElementById("upload-results");
const progress = document.getElementById("upload-progress");
const waiting = [];
const counts = { total: 0, done: 0, added: 0, unchanged: 0, refused: 0 };
let senders = 0;
let change = ""; // the entry in the history, which the first picture makes and the others join

function refusal(file, reason) {
  const row = Object.assign(document.createElement("li"), { className: "refused" });
  row.append(
    Object.assign(document.createElement("span"), { textContent: file.name }),
    Object.assign(document.createElement("span"), { textContent: reason, className: "outcome" }),
  );
  return row;
}

async function send({ file, folder }) {
  if (file.size > Number(form.dataset.maxBytes)) return refusal(file, form.dataset.tooLarge);
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.set("pictures", file);
  body.set("folder", folder);
  body.set("change", change);
  const html = await fetch(form.action, { method: "POST", body, headers: { "HX-Request": "true" } })
    .then((response) => (response.ok || response.status === 503 ? response.text() : ""))
    .catch(() => "");
  const answer = new DOMParser().parseFromString(html, "text/html");
  const outage = answer.querySelector("[data-outage]")?.textContent;
  return answer.querySelector("li") ?? refusal(file, outage ?? form.dataset.notSent);
}

function showProgress() {
  progress.hidden = false;
  Object.assign(progress.querySelector("progress"), { max: counts.total, value: counts.done });
  progress.querySelector("[role=status]").textContent = form.dataset.summary.replace(/{(\w+)}/g, (_, name) => counts[name]);
  progress.querySelector("a").hidden = counts.done < counts.total;
}

async function sendWaiting() {
  if (senders >= (change ? UPLOADS_AT_ONCE : 1)) return;
  senders += 1;
  while (waiting.length) {
    const row = await send(waiting.shift());
    change ||= row.dataset.change ?? "";
    sendWaiting();
    counts.done += 1;
    const outcome = row.className === "updated" ? "added" : row.className; // to a record that waited for it
    if (outcome in counts) counts[outcome] += 1;
    if (outcome === "refused" || outcome === "sheet") results.prepend(row);
    else results.append(row);
    showProgress();
  }
  senders -= 1;
}

function add(file, folder = "") {
  if (SYSTEM_FILE.test(file.name)) return;
  waiting.push({ file, folder });
  counts.total += 1;
  showProgress();
  sendWaiting();
}

async function addEntry(entry) {
  if (SYSTEM_FILE.test(entry.name)) return;
  if (entry.isFile) {
    const folder = entry.fullPath.slice(1, -entry.name.length);
    return entry.file((file) => add(file, folder), () => results.prepend(refusal(entry, form.dataset.notSent)));
  }
  const reader = entry.createReader();
  // A folder is listed in portions, until one comes back empty.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    some.forEach(addEntry);
  }
}

form.elements.pictures.addEventListener("change", ({ target }) => {
  for (const file of target.files) add(file);
  target.value = "";
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("dragged-over");
});
document.addEventListener("dragleave", () => form.classList.remove("dragged-over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("dragged-over");
  for (const item of event.dataTransfer.items) {
    const entry = item.webkitGetAsEntry();
    if (entry) addEntry(entry);
    else if (item.kind === "file") add(item.getAsFile());
  }
});
addEventListener("beforeunload", (event) => counts.done < counts.total && event.preventDefault());
