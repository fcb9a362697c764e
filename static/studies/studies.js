for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const input = document.getElementById(button.dataset.copy);
    input.select(); // all that a page without HTTPS may do
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(input.value);
    button.textContent = button.dataset.copied;
  });
}
