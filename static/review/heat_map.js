const heatMap = document.getElementById("heat-map");

document.addEventListener("click", ({ target }) => target.matches("[data-hides-heat-map]") && heatMap.replaceChildren());
document.addEventListener("click", ({ target }) => target.matches(".why") && heatMap.scrollIntoView({ block: "nearest" }));
document.addEventListener("keydown", ({ key }) => key === "Escape" && heatMap.replaceChildren());
