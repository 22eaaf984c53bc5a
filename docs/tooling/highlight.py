"""Highlight each Python block once: Pygments would take a sixth of a warm build."""

import hashlib
import re
from typing import Any

import pygments
import pymdownx
from markdown import Markdown

from tooling.source import CACHE, keep

# Names, punctuation, operators and spaces keep the ink of plain text. Their tags would
# be over a third of a chapter's elements, and slow its loading.
PLAIN = re.compile(r'<span class="[npow]">([^<]*)</span>')


def fence(
    source: str, language: str, css: str, options: Any, md: Markdown, **more: Any
) -> str:
    """SuperFences' own formatter, with its result kept on disk."""
    key = (source, options, more, pygments.__version__, pymdownx.__version__)
    file = CACHE / "highlighted" / hashlib.sha256(repr(key).encode()).hexdigest()
    if not file.exists():
        fences: Any = md.preprocessors["fenced_code_block"]
        keep(file, fences.highlight(source, language, options, md, **more))
    return PLAIN.sub(r"\1", file.read_text(encoding="utf-8"))
