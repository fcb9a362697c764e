// Opens with the picture that the page already has, and sharpens once the full-size tiles are ready.

const dialog = document.getElementById("zoom");
let viewer;

function loadLibrary() {
  const script = Object.assign(document.createElement("script"), { src: dialog.dataset.library });
  document.head.append(script);
  return new Promise((resolve, reject) => Object.assign(script, { onload: resolve, onerror: reject }));
}

// A worker cuts the tiles when someone first zooms.
async function sharpen(created) {
  if (dialog.open) {
    const response = await fetch(dialog.dataset.tiles);
    if (!response.ok) return;
    const answer = await response.json();
    Object.assign(dialog.querySelector("[role=status]"), { textContent: answer.trouble, hidden: !answer.trouble });
    if (answer.Image) return created.addTiledImage({ tileSource: answer });
  }
  setTimeout(sharpen, 400, created);
}

async function createViewer() {
  await loadLibrary();
  const created = OpenSeadragon({
    element: dialog.querySelector(".viewer"),
    tileSources: { type: "image", url: dialog.dataset.preview },
    drawer: "canvas",
    showNavigationControl: false,
    maxZoomPixelRatio: 3,
    animationTime: matchMedia("(prefers-reduced-motion)").matches ? 0 : 0.6,
  });
  created.addOnceHandler("open", () => sharpen(created));
  return created;
}

async function open() {
  dialog.showModal();
  viewer ??= createViewer();
  (await viewer).canvas.focus();
}

for (const element of document.querySelectorAll("[data-zooms]")) element.addEventListener("click", open);
for (const button of document.querySelectorAll("[data-zoom-by]")) {
  button.addEventListener("click", async () => (await viewer).viewport.zoomBy(button.dataset.zoomBy).applyConstraints());
}
// Enter would otherwise reopen the viewer from the button, when it should save the review.
dialog?.addEventListener("close", () => document.getElementById("review") && document.activeElement.blur());
