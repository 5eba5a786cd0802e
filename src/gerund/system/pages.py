"""The shell of a self-contained HTML page."""

import base64
from html import escape

_STYLE = """
:root { color-scheme: light dark; --ink: light-dark(#1c1d21, #e9e9ec);
  --muted: light-dark(#5d616b, #a2a6b0); --paper: light-dark(#fbfaf8, #16171a);
  --card: light-dark(#fff, #202227); --line: light-dark(#dedcd7, #363941);
  --accent: light-dark(#2456c4, #8ab0ff); }
body { font: 16px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 70rem; margin: 0 auto; padding: 1.5rem; }
h1, h2, h3 { line-height: 1.2; } h2 { margin-top: 2.2rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .8rem; border-bottom: 1px solid var(--line); text-align: left; }
img, svg { max-width: 100%; } img { border-radius: 6px; }
.muted, figcaption { color: var(--muted); font-size: .9rem; overflow-wrap: anywhere; }
.photos { display: flex; flex-wrap: wrap; gap: .6rem; } figure { margin: 0; }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(title: str, body: str, style: str = "") -> str:
    """`body` is HTML, with users' text already escaped. The page can run and fetch nothing."""
    text = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{_STYLE}{style}</style>"
        f"<body><h1>{escape(title)}</h1>{body}</body></html>"
    )
    return text.encode(errors="replace").decode()  # File names need not be valid Unicode.


def jpeg_uri(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
