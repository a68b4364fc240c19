"""Writes who is short, from the evidence: `reconcile.py SINCE`."""

import json
import sys
from pathlib import Path

import owed

HERE = Path(__file__).parent

dues = owed.dues(int(sys.argv[1]))
dues.subtract(json.loads((HERE / "notes.json").read_text()))
short = {holder: due for holder, due in sorted(dues.items()) if due > 0}
(HERE / "dues.json").write_text(json.dumps(short, indent=0))
print(len(short), "people are short.")
