"""The time and memory of `regulyn infer --method yip`: on threads, on Dask, and by gene count."""

import pandas as pd
from network_data import dream3
from scaling import compare_cores, flags, measure, plot_growth

import regulyn

YIP = ["infer", "--method=yip"]


def test_second_core(public_data, tmp_path, publish):
    table = compare_cores([*YIP, *flags(dream3(public_data, 100)[2].files)], tmp_path)
    note = (
        "`regulyn infer --method yip` on DREAM3's Yeast1 of size 100, start-up and files included. "
        "All three runs write the same bytes. Under Dask, the memory is the client's."
    )
    publish("yip-cores", table, note)


def test_number_of_genes(tmp_path, results, publish):
    n_regulators, rows = 8, {}
    for genes in 600, 1900, 6000:
        simulation = regulyn.simulate(genes, knockdowns=0.0)
        files = {path.stem: path for path in simulation.write(tmp_path)}
        del files["gold"]
        hubs = simulation.gold["source"].value_counts().index[:n_regulators]
        files["regulators"] = tmp_path / "regulators.txt"
        files["regulators"].write_text("\n".join(hubs))
        pairs = n_regulators * (genes - 1)
        run = measure(*YIP, *flags(files), "-o", tmp_path / "edges.tsv")
        rows[genes] = {"Pairs": pairs, **run, "ms per pair": 1000 * run["Seconds"] / pairs}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Genes")
    growth = plot_growth(table, results / "yip-scaling.png", "yip")
    note = (
        f"`regulyn infer --method yip` on all cores, with a list of {n_regulators} regulators, a "
        "knockout of every gene and ten simulated series; start-up and files included. From 600 "
        f"to 6,000 genes, time grows {growth:.2f} times as fast as the number of pairs."
        "\n\n![Seconds by pairs](yip-scaling.png)"
    )
    publish("yip-scaling", table, note)
