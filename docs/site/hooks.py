"""Hooks for MkDocs. Its build is strict, so a warning fails it."""

import logging
import re

log = logging.getLogger("mkdocs.hooks")

# Any address but a link's is loaded with the page.
LOADED = re.compile(r"""<(?!a\b)\w+[^>]*\b(?:src|href)=["']?((?:https?:)?//[^"'\s>]+)""")


def on_page_markdown(markdown, **_):
    """A code block's `title=name` needs quotes."""
    return re.sub(r"(?m)^(```\w+ title=)([^\s\"]+)$", r'\1"\2"', markdown)


def on_post_page(output, page, **_):
    for address in LOADED.findall(output):
        log.warning("%s loads %s from another host", page.file.src_uri, address)
