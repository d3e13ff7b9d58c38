"""Labelled records of relations, from the simulator and from the public recordings."""

import io
import lzma
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.manifest import Case, Row, cases, rows_of, write_rows
from experiments.program import command, data_file, run

LISTS = {
    "majestic-10k": "popular",
    "umbrella-20k": "popular",
    "opendns-top": "popular",
    "organisations": "organisations",
    "opendns-random": "ordinary",
    "rented-sites": "rented",
    "dynamic-dns": "dynamic",
}
CLOUDS = ("amazon-aws", "google-gcp", "microsoft-azure", "oracle-oci")
CDNS = ("akamai", "cloudflare", "fastly")
# Devices use these to check their link, on any port.
PUBLIC_RESOLVERS = ("8.8.8.8", "8.8.4.4", "1.1.1.1", "1.0.0.1", "9.9.9.9", "208.67.222.222")
NAME_KEYS = ("server_name", "is_proxied", "service")
SITES_IN_RUN = 500
OFFICES = ("--sites", 60, "--format", "json")


def write_lists(folder: Path) -> Path:
    """The lists of names, in the layout that `--names` takes."""
    folder.mkdir()
    for name, kind in LISTS.items():
        (folder / f"{kind}-{name}.txt").write_bytes(
            lzma.decompress(data_file(f"names/{name}.txt.xz").read_bytes())
        )
    kinds = dict.fromkeys(CLOUDS, "cloud") | dict.fromkeys(CDNS, "cdn")
    with lzma.open(data_file("names/providers.tsv.xz"), "rt") as lines:
        rows = [line.split() for line in lines]
    text = "".join(f"{network} {kinds.get(owner, 'service')}\n" for network, owner in rows)
    text += "".join(f"{address} service\n" for address in PUBLIC_RESOLVERS)
    (folder / "providers.txt").write_text(text)
    return folder


def without_names(rows: list[Row]) -> list[Row]:
    """The flows as a capture of headers alone would give them."""
    return [
        {key: value for key, value in row.items() if key not in NAME_KEYS}
        for row in rows
        if "_path" not in row
    ]


def bare_log(case: Case, folder: Path) -> Path:
    path = folder / f"{case.recording}.bare.json"
    return path if path.exists() else write_rows(path, without_names(rows_of("flows", case.path)))


def parse(text: str) -> pd.DataFrame:
    texts = dict.fromkeys(("id", "source", "target", "name", "address", "label"), str)
    records = pd.read_csv(
        io.StringIO(text), dtype=texts, keep_default_na=False, na_values=[""], low_memory=False
    )
    return records.fillna({"name": "", "label": ""})


def read_records(path: Path, lists: Path, *options: object) -> pd.DataFrame:
    return parse(run("flows", path, "--relations", "--names", lists, *options))


def simulated_records(lists: Path, seed: int, kind: str = "hosts") -> pd.DataFrame:
    """Of `simulate traffic`, only what is no implant is taken, and it is harmless here."""
    options = ("--sites", SITES_IN_RUN, "--names", lists) if kind == "hosts" else OFFICES
    simulate = command("simulate", kind, "-o", "-", "--seed", seed, *options)
    with subprocess.Popen(simulate, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        extract = command("flows", "-", "--relations", "--names", lists)
        text = subprocess.check_output(extract, stdin=process.stdout, text=True)
    if process.returncode != 0:
        raise RuntimeError("the simulator failed")
    records = parse(text)
    # An id comes again only at another site.
    site = (records["ts"].diff() > 12 * 3600).cumsum().astype(str)
    records = records.assign(id=f"{kind}-{seed}-" + site + records["id"], network="", recording="")
    records = records[records["label"] != ""].assign(has_names=True, is_exposed=False)
    if kind == "hosts":
        return records
    return records[~records["label"].isin(["c2", "tunnel"])].assign(label="benign")


def names_target(case: Case, records: pd.DataFrame) -> pd.Series:
    """Whether each record is from the suspect to a listed target."""
    listed = records[["target", "name", "address"]].map(case.lists).any(axis=1)
    return listed & records["source"].isin(case.suspects)


def is_attack(case: Case, records: pd.DataFrame) -> pd.Series:
    """An implant's lookups of its one server are no attack of their own."""
    if case.attack == "c2":
        return names_target(case, records) & (records["kind"] != "lookups")
    return names_target(case, records) & (
        (records["kind"] == "connections") | (records["names"] >= 10)
    )


def recorded_records(
    lists: Path, folder: Path, views: tuple[bool, ...] = (True, False)
) -> pd.DataFrame:
    """Each recording with and without its names. Around an attack, nothing is labelled."""
    by_path: dict[Path, list[Case]] = {}
    for case in cases():
        if case.attack in ("c2", "tunnel") or case.attack.startswith("benign"):
            by_path.setdefault(case.path, []).append(case)
    parts = []
    for path, (case, *others) in by_path.items():
        for has_names in views:
            source = path if has_names else bare_log(case, folder)
            records = read_records(source, lists, *case.options)
            if records.empty:
                continue
            records["label"] = "benign" if case.attack.startswith("benign") else ""
            for one in (case, *others) if case.attack in ("c2", "tunnel") else ():
                records["label"] = np.where(is_attack(one, records), one.attack, records["label"])
            records["id"] = f"{case.recording}-{has_names}-" + records["id"]
            parts.append(
                records.assign(
                    network=case.network,
                    recording=case.recording,
                    has_names=has_names,
                    is_exposed=case.attack == "benign-exposed",
                )
            )
    return pd.concat(parts, ignore_index=True)
