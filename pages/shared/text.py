"""Showing text from a user's file without letting it act as Markdown, HTML or a link."""

import re

# Links, emoji and icons are found after escapes are removed, so these are broken up as well.
_ACTIVE = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=@)", re.IGNORECASE)


def plain(text: object) -> str:
    """For any Streamlit label or message, all of which read Markdown."""
    inert = _ACTIVE.sub("\N{WORD JOINER}", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", inert)
