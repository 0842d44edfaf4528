"""Score one applicant with the files that credit_scoring.py saves: python score_applicant.py FOLDER"""

import json
import sys
from pathlib import Path

import pandas as pd

import pandas_fe

folder = Path(sys.argv[1])
recipe = pandas_fe.load(folder / "credit.fe")
model = json.loads((folder / "model.json").read_text())

applicant = {
    "Seniority": 9,
    "Home": "rent",
    "Time": 60,
    "Age": 30,
    "Marital": "married",
    "Records": "no",
    "Job": "fixed",
    "Expenses": 73,
    "Income": 129,
    "Assets": None,
    "Debt": 0,
    "Amount": 800,
    "Price": 846,
}
log_odds = recipe.transform(applicant) @ pd.Series(model["weights"]) + model["intercept"]
print(recipe.decode((log_odds > 0).astype(int)).item())
