"""How simulated files and results say what they are."""

SIMULATED = "Simulated data."  # leads a headline
SIMULATED_MARK = "Simulated by Swarmscope"  # in a text file's comments


def is_simulated(comments: str) -> bool:
    return SIMULATED_MARK.casefold() in comments.casefold()
