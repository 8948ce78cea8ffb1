"""Results in a terminal, a notebook and pandas."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


def html(text: str, svg: str | None) -> str:
    """The table, and the chart as an image, which a notebook shows even if it is not trusted."""
    from base64 import b64encode
    from html import escape

    table = f'<pre style="line-height:1.25;white-space:pre;overflow-x:auto">{escape(text)}</pre>'
    if svg is None:
        return table
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return f'{table}\n<img alt="A chart of the figures above" src="{source}">'


def frame(rows: list[dict[str, Any]]) -> pandas.DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("`to_pandas` needs pandas: pip install pandas") from error
    return pandas.DataFrame(rows)
