"""Small pieces of the text that users read."""


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{number} {noun if number == 1 else plural}"


def printable(line: str) -> str:
    """The line with escapes in place of what a terminal would not show."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
