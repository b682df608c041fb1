"""Files in and out: TOML and LaTeX documents, claim lists, JSON."""
