"""CSV, XLSX and JSON Lines as rows of text, whatever the rows are about."""
