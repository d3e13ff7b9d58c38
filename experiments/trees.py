"""The settings of XGBoost and LightGBM on tables."""

from typing import Any

import lightgbm
import xgboost


def make(name: str) -> Any:
    """Neither draws anything at random, so one run stands for all seeds."""
    if name == "XGBoost":
        return xgboost.XGBClassifier()
    # Without the penalty, its steps for a rare class grow until the whole fit collapses.
    return lightgbm.LGBMClassifier(n_estimators=200, num_leaves=63, reg_lambda=1, verbose=-1)
