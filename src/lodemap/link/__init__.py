"""One resolver for all languages: a small type evaluator over terms. It names no language."""
