"""The words that ROUGE-Lsum counts: a longest common subsequence for each pair of sentences.

Which of several such subsequences is taken changes the score, so libraries that find any one of
them do not serve. This finds rouge-score's, with each column of its table as one integer.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

Sentences = Sequence[Sequence[str]]


def shared_words(output: Sentences, reference: Sentences) -> int:
    """Count the reference's words in any such subsequence, each as often as the output has it."""
    found: Counter[str] = Counter()
    distinct = set(map(tuple, output))
    for sentence in reference:
        places: dict[str, int] = {}
        for at, word in enumerate(sentence):
            places[word] = places.get(word, 0) | 1 << at
        union = 0
        for other in distinct:
            if not places.keys().isdisjoint(other):
                union |= _subsequence([places.get(word, 0) for word in other], len(sentence))
        found.update(word for at, word in enumerate(sentence) if union >> at & 1)
    return (found & Counter(chain.from_iterable(output))).total()


def _subsequence(matches: list[int], length: int) -> int:
    """Return its places in the reference as bits, given those of each word of the output."""
    every = flat = (1 << length) - 1  # the places at which the table's column does not rise
    stops = []
    for match in matches:
        if rising := flat & match:
            flat = ((flat + rising) | (flat - rising)) & every
        stops.append(match | (every ^ flat))
    # From the last word back, go up each column to the first match or rise.
    taken, left = 0, every
    for match, stop in zip(reversed(matches), reversed(stops), strict=True):
        if not (reach := (stop & left).bit_length()):
            break
        place = 1 << (reach - 1)
        taken |= match & place
        left = place - 1 if match & place else 2 * place - 1
    return taken
