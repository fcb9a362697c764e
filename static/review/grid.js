// Ticking many paintings quickly, by mouse or by keyboard.

const form = document.getElementById("grid");
const boxes = [...(form?.querySelectorAll("[name=ticked]") ?? [])];
let lastClicked = 0;

function columnCount() {
  return getComputedStyle(form.querySelector(".wall")).gridTemplateColumns.split(" ").length;
}

boxes.forEach((box, position) => {
  box.closest("label").addEventListener("click", (event) => {
    if (event.shiftKey) {
      const run = boxes.slice(Math.min(lastClicked, position), Math.max(lastClicked, position) + 1);
      for (const other of run) other.checked = true;
      if (event.target !== box) event.preventDefault(); // or the label would click its box off again
    }
    lastClicked = position;
  });
  box.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columnCount(), ArrowDown: columnCount() }[event.key];
    if (!step) return;
    event.preventDefault();
    boxes[position + step]?.focus();
  });
});

document.getElementById("tick-all")?.addEventListener("click", () => {
  const tick = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = tick;
});

boxes[0]?.focus({ preventScroll: true });
