"""Results in a terminal, a notebook and pandas."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

# A float holds every whole number up to this.
LARGEST_IN_A_FLOAT = 2**53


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
    table = pandas.DataFrame(rows)
    # Beside a gap or a float, pandas turns whole numbers into floats, which would round a residue.
    for name in table.select_dtypes("float"):
        cells = [row.get(str(name)) for row in rows]
        if _needs_whole_numbers(cells):
            table[name] = pandas.Series(cells, dtype=object)
    return table


def _needs_whole_numbers(cells: list[Any]) -> bool:
    has_floats = any(isinstance(cell, float) for cell in cells)
    wholes = (cell for cell in cells if isinstance(cell, int))
    return any(not has_floats or abs(whole) > LARGEST_IN_A_FLOAT for whole in wholes)
