"""The terms that the evidence and the warnings use."""

import re

TERMS = {
    "Uplift": "What the offer changes for a client, against sending nothing.",
    "Score": "The model's estimate of a client's uplift. What the scores promise is its forecast.",
    "Control": "The past clients who got no offer.",
    "Arm": "The control, or the past clients who got one offer.",
    "Held-out": "Kept from training, to test the model.",
    "Holdout": "The part of a new audience that is sent nothing, to measure the effect.",
    "Interval": "The range that holds the true figure 19 times in 20.",
    "Propensity": "A past client's chance of getting the offer.",
    "Learner": "A method of estimating uplift. Short names, such as t and x, are the textbook"
    " T-learner and X-learner; auto blends several methods.",
    "AUUC": "The area under the uplift curve. More is better.",
    "Qini": "How much more the ranking gains than choosing at random.",
    "pts": "Percentage points: from 10% to 12% is 2 of them.",
    "IPC": "Incremental profit per conversion: extra profit, over the chance of converting.",
    "RMSE": "Root mean squared error: the usual gap between a score and the true uplift.",
}


def terms_in(text: str) -> dict[str, str]:
    words = set(re.findall(r"[\w-]+", text.lower()))
    return {term: TERMS[term] for term in TERMS if {term.lower(), f"{term.lower()}s"} & words}
