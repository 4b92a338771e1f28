"""Makes one figure wrong, as a slip of the pen would."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from benchmarks.generator.chance import Chance
from benchmarks.generator.model import Cell, Sum


@dataclass(frozen=True)
class Fault:
    cell: Cell
    right_text: str


def plant_fault(chance: Chance, sums: Sequence[Sum]) -> Fault | None:
    """Changes one digit of a sum's result. A document with no arithmetic is left as it is."""
    cells = [working.cell for working in sums if working.cell.figure]
    if not cells:
        return None
    cell = chance.choice(cells)
    fault = Fault(cell, cell.printed)
    at = chance.choice([i for i, character in enumerate(cell.text) if character.isdigit()])
    digit = chance.choice([d for d in "123456789" if d != cell.text[at]])
    cell.text = cell.text[:at] + digit + cell.text[at + 1 :]
    sign, _, exponent = cell.figure.as_tuple()
    cell.value = Decimal((sign, [int(d) for d in cell.text if d.isdigit()], int(exponent)))
    return fault
