"""What the user can say about a table, where it was not understood rightly."""

from typing import Literal

from ..base.settings import Settings, setting

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "spaces": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}


class TableSettings(Settings):
    samples_in: Literal["rows", "columns"] | None = setting(
        None, "Whether each row or each column of the table is a sample.", title="Samples are in"
    )
    sample_column: str | None = setting(
        None, "The column that names the samples, or 'none'.", title="Sample names"
    )
    leave_out: str = setting("", "Columns that must not become features, with commas between them.")
    keep: str = setting(
        "", "Columns that are features although they look like identifiers or copies of the label."
    )
    sheet: str | None = setting(None, "The sheet of a workbook, or the variable of a MATLAB file, to read.")
    separator: Literal["comma", "semicolon", "tab", "pipe", "spaces"] | None = setting(
        None, "What stands between the columns of a text file."
    )
    decimal: Literal["point", "comma"] | None = setting(
        None, "What stands before the decimals of a number.", title="Decimal mark"
    )
    replicates: str = setting("", "Columns in which the rows of one sample may differ, separated by commas.")
