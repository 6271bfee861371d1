"""The joint method's time and memory: beside PORTIA, by gene count, and on a second core."""

import time

import pandas as pd
from network_data import dream3, dream4
from network_peers import portia_input, portia_scores, run_portia
from scaling import compare_cores, flags, measure, plot_growth
from threadpoolctl import threadpool_limits

import regulyn

# The merges were trained on seeds below 100,000.
UNSEEN = 10**6


def simulated(genes, **options):
    """A knockout of every gene and ten series."""
    return regulyn.simulate(genes, UNSEEN, knockdowns=0.0, **options)


def written(simulation, folder):
    files = {path.stem: path for path in simulation.write(folder)}
    return files.pop("gold"), files


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def beside_portia(data, gold):
    dataset = portia_input(data)
    calls = {
        "joint": lambda: regulyn.infer(data, n_jobs=1),
        "PORTIA": lambda: portia_scores(dataset),
    }
    rounds = [{name: seconds(call) for name, call in calls.items()} for _ in range(3)]
    best = pd.DataFrame(rounds).min()
    return {
        "joint, s": best["joint"],
        "PORTIA, s": best["PORTIA"],
        "Times faster": best["PORTIA"] / best["joint"],
        "joint, AUPR": regulyn.score(calls["joint"](), gold).aupr,
        "PORTIA, AUPR": regulyn.score(run_portia(data), gold).aupr,
    }


def test_speed(public_data, publish):
    cases = {
        name: (challenge.read(), challenge.gold)
        for name, challenge in {
            "DREAM3 size 100, Yeast1": dream3(public_data, 100)[2],
            "DREAM4 size 100, network 1": dream4(public_data, 100)[0],
        }.items()
    }
    simulation = simulated(1000)
    cases["1,000 simulated genes"] = simulation.experiment, simulation.gold
    with threadpool_limits(1):
        rows = {name: beside_portia(*case) for name, case in cases.items()}
    publish(
        "joint-speed",
        pd.DataFrame(rows).T.rename_axis("Data"),
        "In one process on one core; the best of three alternating runs. `joint`'s time includes "
        "its ranked edge table, and PORTIA's is that of its score matrix alone. The simulation has "
        "a knockout of every gene and ten series, and comes from the simulator that `joint` "
        "learned from.",
    )


def test_number_of_genes(tmp_path, results, publish):
    rows, edges = {}, tmp_path / "edges.tsv"
    for genes in 600, 1000, 2000, 6000:
        gold, files = written(simulated(genes), tmp_path)
        run = measure("infer", *flags(files), "-o", edges)
        rows[genes] = {"Pairs": genes * (genes - 1), **run, "AUPR": regulyn.score(edges, gold).aupr}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Genes")
    growth = plot_growth(table, results / "joint-scaling.png", "joint")
    note = (
        "`regulyn infer` on all cores, with all genes as candidates, a knockout of each and ten "
        "simulated series; start-up and files included. From 600 to 6,000 genes, time grows "
        f"{growth:.2f} times as fast as the number of pairs."
        "\n\n![Seconds by pairs](joint-scaling.png)"
    )
    publish("joint-scaling", table, note)


def test_genome(tmp_path, publish):
    share = 1500 / 20_000
    simulation = simulated(20_000, knockouts=share, regulator_share=share)
    gold, files = written(simulation, tmp_path)
    listed, edges = tmp_path / "regulators.txt", tmp_path / "edges.tsv"
    listed.write_text("\n".join(set().union(*simulation.experiment.samples["perturbed"])))
    rows = {}
    for name, more in {"The 1,500": {"regulators": listed}, "All genes": {}}.items():
        run = measure("infer", *flags(files | more), "-o", edges)
        rows[name] = run | {"AUPR": regulyn.score(edges, gold).aupr}
    publish(
        "joint-genome",
        pd.DataFrame(rows).T.rename_axis("Candidates"),
        "`regulyn infer` on all cores, on 20,000 simulated genes with knockouts of 1,500 "
        "regulators and ten series; start-up and files included.",
    )


def test_second_core(tmp_path, publish):
    _, files = written(simulated(4000), tmp_path)
    publish(
        "joint-cores",
        compare_cores(["infer", *flags(files), "--top=100000"], tmp_path),
        "`regulyn infer --top 100000` on 4,000 simulated genes, start-up and files included. All "
        "three runs write the same bytes. Under Dask, the memory is the client's.",
    )
