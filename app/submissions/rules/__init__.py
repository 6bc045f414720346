"""Who may submit, how often, and what a public entry needs."""
