"""Finding past cases by keywords and by meaning."""
