"""One archive of the records, pictures and trained models, whatever database and storage hold them."""
