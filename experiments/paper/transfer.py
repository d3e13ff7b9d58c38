"""The seven features that NSL-KDD and UNSW-NB15 share, in common terms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from experiments.paper.measure.problem import Problem

NSL, UNSW = 0, 1


@dataclass(frozen=True)
class Shared:
    columns: tuple[str, str]  # In NSL-KDD and in UNSW-NB15.
    note: str = ""
    # For a category, its words in each. Any other word is "other".
    categories: dict[str, tuple[str, str]] | None = None


MAPPING = {
    "duration": Shared(("duration", "dur"), "Seconds, rounded down as NSL-KDD has them"),
    "protocol": Shared(
        ("protocol_type", "proto"), categories={"tcp": ("tcp", "tcp"), "udp": ("udp", "udp")}
    ),
    "service": Shared(
        ("service", "service"),
        categories={
            "http": ("http", "http"),
            "dns": ("domain domain_u", "dns"),
            "smtp": ("smtp", "smtp"),
            "ftp": ("ftp", "ftp"),
            "ftp-data": ("ftp_data", "ftp-data"),
            "pop3": ("pop_3", "pop3"),
            "ssh": ("ssh", "ssh"),
            "irc": ("irc", "irc"),
        },
    ),
    "state": Shared(
        ("flag", "state"),
        categories={
            "established": ("sf s1 s2 s3", "fin con clo"),
            "unanswered": ("s0 sh", "int req"),
            "reset": ("rej rsto rstr rstos0", "rst"),
        },
    ),
    "sent": Shared(("src_bytes", "sbytes"), "NSL-KDD counts payload, and UNSW-NB15 headers too"),
    "received": Shared(("dst_bytes", "dbytes"), "The same"),
    "land": Shared(("land", "is_sm_ips_ports"), "Both ends have one address and one port"),
}


def in_common_terms(rows: pd.DataFrame, side: int) -> pd.DataFrame:
    columns = {}
    for name, shared in MAPPING.items():
        column = rows[shared.columns[side]]
        if shared.categories is None:
            columns[name] = np.floor(column)
        else:
            terms = {w: term for term, own in shared.categories.items() for w in own[side].split()}
            columns[name] = column.str.lower().map(terms).fillna("other")
    return pd.DataFrame(columns)


def transfer(source: Problem, target: Problem, side: int, most_rows: int) -> Problem:
    """Attack or benign, from a sample of one's training rows to the other's test rows."""
    drawn = np.sort(np.random.default_rng(0).permutation(len(source.train))[:most_rows])
    return Problem(
        in_common_terms(source.train.iloc[drawn], side),
        np.minimum(source.train_labels[drawn], 1),
        in_common_terms(target.test, 1 - side),
        np.minimum(target.test_labels, 1),
        ["benign", "attack"],
    )
