"""The ASM paper's Tables 1 and 2 and Figure 3 on amazon5."""

from collections.abc import Callable
from functools import partial
from typing import Any

from crosstone.arrays import Floats
from crosstone.bench.asm import networks, pretrained, tables
from crosstone.bench.asm.coherence import topic_tables
from crosstone.bench.asm.cost import cost_table
from crosstone.bench.asm.figure import draw
from crosstone.bench.asm.protocol import Accuracies, Budget, Data, Plan, key, plan_of
from crosstone.bench.harness import Bench, Table
from crosstone.methods.task import Task


def run(bench: Bench) -> list[Table]:
    plan = plan_of(bench)
    cost = cost_table(bench, plan.static.reviews)
    static = [static_run(bench, plan.static, number) for number in range(plan.static.runs)]
    runs: list[Accuracies] = [result["accuracies"] for result in static]
    runs += contextual_runs(bench, plan.contextual)
    runs += pretrained_runs(bench, plan, tables.BERT, plan.bert, pretrained.bert)
    runs += pretrained_runs(bench, plan, tables.SETFIT, plan.setfit, pretrained.setfit)
    runs += pretrained_runs(bench, plan, tables.ADAPTER, plan.adapter, pretrained.adapter)
    results = tables.Results(runs)
    with bench.figure("asm") as path:
        draw(results, path)
    return [*tables.accuracy_tables(results, plan), *topic_tables(static[0]["topics"]), cost]


def static_run(bench: Bench, budget: Budget, number: int) -> dict[str, Any]:
    return bench.cell(
        f"asm static {budget.reviews} run {number}",
        lambda: networks.static_run(Data(bench, budget.reviews), budget, number),
    )


def contextual_runs(bench: Bench, budget: Budget) -> list[Accuracies]:
    data, encoder = Data(bench, budget.reviews), networks.CachingEncoder()
    return [
        bench.cell(
            f"asm contextual {budget.reviews} run {number}",
            partial(networks.contextual_run, data, budget, number, encoder),
        )
        for number in range(budget.runs)
    ]


def pretrained_runs(
    bench: Bench,
    plan: Plan,
    method: str,
    budget: Budget,
    predict: Callable[[Plan, Task, list[str], int], Floats],
) -> list[Accuracies]:
    """These fits are slow, so each is saved by itself."""
    data = Data(bench, budget.reviews)

    def fold(target: str, count: int, number: int) -> float:
        task = data.sources(target, count, number)
        return bench.cell(
            f"asm {method} {budget.reviews} run {number} {key(target, count)}",
            lambda: data.accuracy(target, predict(plan, task, data.tests[target], number)),
        )

    return [
        {method: {key(*where): fold(*where, number) for where in budget.folds()}}
        for number in range(budget.runs)
    ]
