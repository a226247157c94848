"""Write loans.csv and later-loans.csv: invented loans, saved as a German spreadsheet would. See docs/walkthrough.md."""

import datetime
import random
from pathlib import Path


def write(name, n_customers, first_day, seed, *, risky_purpose):
    draw, lines = (
        random.Random(seed),
        ["Kredite, Export", "", "loan;customer;opened;amount;debt ratio;age;purpose;status"],
    )
    for customer in range(seed * 10**5, seed * 10**5 + n_customers):
        age, debt, luck = draw.randint(18, 75), draw.random(), draw.random()
        for _ in range(draw.randint(1, 3)):
            opened = first_day + datetime.timedelta(draw.randrange(360))
            purpose = draw.choice(["car", "Möbel", "travel", "study", "business"])
            amount = f"{draw.lognormvariate(8.5, 0.8):,.2f}".translate(str.maketrans(",.", ".,"))
            risk = 0.85 if debt > 0.7 and age <= 40 else 0.8 if purpose == risky_purpose and debt > 0.5 else 0.05
            ratio = "?" if draw.random() < 0.03 else f"{debt:.2f}".replace(".", ",")
            cells = f"L{seed}{len(lines):05}", f"{customer:07}", f"{opened:%d.%m.%Y}", amount, ratio, age, purpose
            lines.append(";".join(map(str, [*cells, "bad" if luck < risk else "good"])))
    Path(name).write_text("\n".join(lines) + "\n", encoding="cp1252", newline="\r\n")


write("loans.csv", 4000, datetime.date(2024, 1, 1), 1, risky_purpose="business")
write("later-loans.csv", 1500, datetime.date(2025, 1, 1), 2, risky_purpose=None)
