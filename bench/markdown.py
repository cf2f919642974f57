"""Tables, for the scoreboards."""


def _line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def table(heading: list[str], rows: list[list[str]]) -> list[str]:
    return [_line(*heading), _line(*["---"] * len(heading)), *(_line(*row) for row in rows), ""]
