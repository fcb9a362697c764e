const heatMap = document.getElementById("heat-map");

document.addEventListener("click", ({ target }) => target.matches("[data-hides-heat-map]") && heatMap.replaceChildren());
document.addEventListener("keydown", ({ key }) => key === "Escape" && heatMap.replaceChildren());
