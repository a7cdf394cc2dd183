"""Names as people type them."""

import re
import unicodedata


def key(text: str) -> str:
    """A name without its case, spaces and punctuation: `Top Left` is `top_left`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", text).casefold()).strip("_")
