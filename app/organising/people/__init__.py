"""Users, entrants and organisers."""
