"""The `closest` heuristic as an outside program, with only the standard library.

dray run --market first-free --policy "exec:python3 closest.py"
"""

import json
import sys

sys.stdin.readline()  # The greeting. dray itself checks the version and the columns asked for.
columns = {"orders": ["approach"], "board": [], "chooser": []}
print(json.dumps({"hello": {"version": 1, "columns": columns}}), flush=True)

for line in sys.stdin:
    orders = json.loads(line)["observation"]["orders"]
    # With scores, dray breaks ties as the built-in rule does.
    print(json.dumps({"scores": [-approach for (approach,) in orders]}), flush=True)
