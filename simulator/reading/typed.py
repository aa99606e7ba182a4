"""The value of a `read.*` key as a user types it, with brackets and spaces of its own."""

import re
from typing import Any

ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]*?))\s*(?:,|$)""")


def typed_value(key: str, text: str) -> Any:
    """A list in brackets, or a text. Either may be quoted, as for Hydra."""
    if key == "read.join":
        return {"true": True, "false": False}.get(text.lower(), text)
    if text.startswith("[") and text.endswith("]"):
        items = (found for found in ITEM.finditer(text[1:-1]) if found[0].strip(", "))
        return ["".join(found.groups("")) for found in items]
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    return None if text == "null" else text
