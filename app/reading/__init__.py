"""From an upload to predictions: which file is for which task, and which column holds what."""
