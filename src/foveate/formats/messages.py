"""Finds the message in a recording that a trial table names."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from foveate.core.samples import Message

_MAX_WORDS = 12
_N_HINTS = 5


class MessageIndex:
    """A name is a whole message or, failing that, its first or last words, in any case."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._texts = list(dict.fromkeys(message.text for message in messages))
        self._whole: dict[tuple[str, ...], list[float]] = defaultdict(list)
        self._starts: dict[tuple[str, ...], list[float]] = defaultdict(list)
        self._ends: dict[tuple[str, ...], list[float]] = defaultdict(list)
        for message in messages:
            words = _words(message.text)
            self._whole[words].append(message.t_s)
            for count in range(1, min(len(words), _MAX_WORDS)):
                self._starts[words[:count]].append(message.t_s)
                self._ends[words[-count:]].append(message.t_s)

    def times_s(self, name: str) -> list[float]:
        words = _words(name)
        return self._whole.get(words) or self._starts.get(words) or self._ends.get(words, [])

    def hint(self, name: str) -> str:
        if not self._texts:
            return "It has no messages at all, so give start_s and end_s."
        nearest = get_close_matches(name, self._texts, _N_HINTS, cutoff=0)
        return "The nearest are: " + ", ".join(f'"{text}"' for text in nearest) + "."


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.casefold().split())
