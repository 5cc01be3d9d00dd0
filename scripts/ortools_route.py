"""Route a CVRPLIB X instance with OR-Tools, and print the solution: ortools_route.py FILE SECONDS.

It starts from savings or, if that fails, from cheapest insertion with the time anew, and goes on by
guided local search. Distances and demands are handed over whole, so no Python runs during the search.
"""

import importlib
import math
import re
import sys
from pathlib import Path

solver = importlib.import_module("ortools.constraint_solver.pywrapcp")
enums = importlib.import_module("ortools.constraint_solver.routing_enums_pb2")

head, points_text, demands_text, _ = re.split(r"[A-Z_]+_SECTION", Path(sys.argv[1]).read_text())
points = [[float(word) for word in line.split()[1:]] for line in points_text.strip().splitlines()]
demands = [int(word) for word in demands_text.split()[1::2]]
capacity = int(re.findall(r"CAPACITY\s*:\s*(\d+)", head)[0])
vehicles = math.ceil(1.2 * sum(demands) / capacity)

distances = [[math.floor(math.dist(a, b) + 0.5) for b in points] for a in points]
manager = solver.RoutingIndexManager(len(points), vehicles, 0)
for start in [enums.FirstSolutionStrategy.SAVINGS, enums.FirstSolutionStrategy.PARALLEL_CHEAPEST_INSERTION]:
    model = solver.RoutingModel(manager)
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(distances))
    model.AddDimension(model.RegisterUnaryTransitVector(demands), 0, capacity, True, "load")
    parameters = solver.DefaultRoutingSearchParameters()
    parameters.first_solution_strategy = start
    parameters.local_search_metaheuristic = enums.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    parameters.time_limit.FromSeconds(int(sys.argv[2]))
    if solution := model.SolveWithParameters(parameters):
        break
else:
    sys.exit("OR-Tools found no solution in that time")

for vehicle in range(vehicles):
    index, stops = model.Start(vehicle), []
    while not model.IsEnd(index := solution.Value(model.NextVar(index))):
        stops.append(manager.IndexToNode(index))
    print(f"Route #{vehicle + 1}:", *stops)
print("Cost", solution.ObjectiveValue())
