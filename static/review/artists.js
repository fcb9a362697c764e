// The first spelling ticked is the likeliest name to keep.
const form = document.getElementById("merge");
form?.addEventListener("change", ({ target }) => {
  if (target.checked) form.elements.name.value ||= target.dataset.name;
});
