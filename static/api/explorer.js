const explorer = document.getElementById("explorer");
const dark = matchMedia("(prefers-color-scheme: dark)");

function followColourScheme() {
  document.documentElement.classList.toggle("dark-mode", dark.matches);
}

followColourScheme();
dark.addEventListener("change", followColourScheme);

// Swagger UI leaves its menus without a name for screen readers.
new MutationObserver(() => {
  for (const menu of explorer.querySelectorAll("select:not([aria-label])")) {
    const { paramName, propertyName } = menu.closest("tr")?.dataset ?? {};
    menu.ariaLabel = paramName ?? propertyName ?? explorer.dataset.menuName;
  }
}).observe(explorer, { childList: true, subtree: true });

SwaggerUIBundle({
  domNode: explorer,
  url: explorer.dataset.schema,
  validatorUrl: null, // or it would show the schema to swagger.io
  syntaxHighlight: false, // which needs inline styles
  docExpansion: "none",
  defaultModelsExpandDepth: -1,
});
