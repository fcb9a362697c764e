const explorer = document.getElementById("explorer");

SwaggerUIBundle({
  domNode: explorer,
  url: explorer.dataset.schema,
  validatorUrl: null, // or it would show the schema to swagger.io
  syntaxHighlight: false, // which needs inline styles
  docExpansion: "none",
  defaultModelsExpandDepth: -1,
  deepLinking: true,
});
