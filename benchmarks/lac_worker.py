"""Runs LAC under Python 3.8 for benchmarks.rivals: a JSON text on each line in, words and tags out."""

import json
import sys

from LAC import LAC

lac = LAC(mode="lac")
for line in sys.stdin:
    print(json.dumps(lac.run(json.loads(line))), flush=True)
