// Says at once that files are too large, and keeps a preview from being imported once its columns have been changed.

const upload = document.getElementById("import");
const chosenFiles = () => [...upload.querySelectorAll("[type=file]")];

upload?.addEventListener("change", () => {
  const size = chosenFiles().reduce((sum, input) => sum + (input.files[0]?.size ?? 0), 0);
  const problem = size > Number(upload.dataset.maxBytes) ? upload.dataset.tooLarge : "";
  chosenFiles().at(-1).setCustomValidity(problem);
  upload.querySelector("[role=status]").textContent = problem;
});

upload?.addEventListener("submit", () => {
  const status = upload.querySelector("[role=status]");
  status.textContent = status.dataset.sending;
});

document.getElementById("columns")?.addEventListener("change", ({ target }) => {
  const [button, status] = ["#decision .primary", "#decision [role=status]"].map((part) => document.querySelector(part));
  if (!button || !target.matches("select")) return;
  button.disabled = true;
  status.textContent = status.dataset.changed;
});
