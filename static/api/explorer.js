const explorer = document.getElementById("explorer");
const dark = matchMedia("(prefers-color-scheme: dark)");

function followColourScheme() {
  document.documentElement.classList.toggle("dark-mode", dark.matches);
}

followColourScheme();
dark.addEventListener("change", followColourScheme);

SwaggerUIBundle({
  domNode: explorer,
  url: explorer.dataset.schema,
  validatorUrl: null, // or it would show the schema to swagger.io
  syntaxHighlight: false, // which needs inline styles
  docExpansion: "none",
  defaultModelsExpandDepth: -1,
});
