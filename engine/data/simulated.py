"""How simulated files and results say what they are."""

SIMULATED = "Simulated data."  # leads a headline
SIMULATED_MARK = "Simulated by Swarmscope"  # in a text file's comments
SIMULATED_FILE = "SIMULATED.txt"  # marks all that is in its folder
NEW_FOLDER = "new"  # beside that file: samples to classify, which training passes over


def is_simulated(comments: str) -> bool:
    return SIMULATED_MARK.casefold() in comments.casefold()
