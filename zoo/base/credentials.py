"""Keeps passwords and tokens out of messages and pages."""

import re


def without_credentials(text: object) -> str:
    """Without those that an address may hold before its host or in its query."""
    text = re.sub(r"(?<=://)[^/\s]*@", "", str(text))
    return re.sub(r"(?i)((?:password|pwd|token|secret|key)=)[^&\s'\"]+", r"\1***", text)
