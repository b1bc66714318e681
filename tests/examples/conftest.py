import sys

from tests.examples.cell_runs import CELL

# The example's files import each other by name, as they do when one of them is run.
sys.path.append(str(CELL))
