"""Reading order and reachability, over nodes numbered in file order."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def reachable(starts: Iterable[T], onward: Callable[[T], Iterable[T]]) -> set[T]:
    """All that lies one step or more from the starts."""
    found: set[T] = set()
    pending = list(starts)
    while pending:
        for neighbour in onward(pending.pop()):
            if neighbour not in found:
                found.add(neighbour)
                pending.append(neighbour)
    return found


def reading_order(successors: Sequence[Sequence[int]], triggers: Sequence[int]) -> list[int]:
    """Topological, with ties by file order. A loop stays together, its entry first, so what follows waits for it."""
    discovered = _discovery(successors, [*triggers, *range(len(successors))])
    order: list[int] = []
    pending = [set(range(len(successors)))]
    is_whole_graph = True
    while pending:
        group = pending.pop()
        if not is_whole_graph and group:
            # What is left of a loop without its entry has no wire that loops back to it, and is ordered in turn.
            entry = min(group, key=discovered.__getitem__)
            order.append(entry)
            group.remove(entry)
        is_whole_graph = False
        pending += reversed(_in_order(_loops(group, successors), successors))
    return order


def _discovery(successors: Sequence[Sequence[int]], roots: Iterable[int]) -> dict[int, int]:
    """Breadth first from each root in turn."""
    rank: dict[int, int] = {}
    for root in roots:
        queue = [root]
        for node in queue:
            if node not in rank:
                rank[node] = len(rank)
                queue += successors[node]
    return rank


def _loops(nodes: set[int], successors: Sequence[Sequence[int]]) -> list[set[int]]:
    """The strongly connected components (Kosaraju). A node in no loop is one by itself."""
    predecessors: dict[int, list[int]] = {node: [] for node in nodes}
    finished, unvisited = [], set(nodes)
    while unvisited:
        stack = [(root := unvisited.pop(), iter(successors[root]))]
        while stack:
            node, onward = stack[-1]
            target = next((target for target in onward if target in unvisited), None)
            if target is None:
                finished.append(stack.pop()[0])
                for successor in nodes.intersection(successors[node]):
                    predecessors[successor].append(node)
            else:
                unvisited.remove(target)
                stack.append((target, iter(successors[target])))
    components, left = [], set(nodes)

    def sources_left(node: int) -> set[int]:
        return left.intersection(predecessors[node])

    for node in reversed(finished):
        if node in left:
            components.append({node} | reachable([node], sources_left))
            left -= components[-1]
    return components


def _in_order(components: list[set[int]], successors: Sequence[Sequence[int]]) -> list[set[int]]:
    by_first = {min(component): component for component in components}
    home = {node: first for first, component in by_first.items() for node in component}
    onward = {
        first: {home[target] for node in component for target in successors[node] if target in home} - {first}
        for first, component in by_first.items()
    }
    waiting = dict.fromkeys(by_first, 0)
    for targets in onward.values():
        for target in targets:
            waiting[target] += 1
    ready = sorted(first for first, count in waiting.items() if not count)
    order = []
    while ready:
        order.append(by_first[first := heapq.heappop(ready)])
        for target in onward[first]:
            waiting[target] -= 1
            if not waiting[target]:
                heapq.heappush(ready, target)
    return order
