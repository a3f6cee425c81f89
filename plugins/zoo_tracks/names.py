"""A storm's name as people write it, such as Ida."""

import pandas as pd

PLACEHOLDER = r"(?i)(unnamed|not.?named|no.?name|nameless|invest|genesis|test)\b.*"


def with_names(table: pd.DataFrame) -> pd.DataFrame:
    """Each row has its storm's last real name. With none at all, there is no such column."""
    spellings = table["name"].dropna().drop_duplicates().astype(str)
    words = spellings.str.strip()
    is_real = words.str.fullmatch(r"[A-Za-z][A-Za-z :'_-]+") & ~words.str.fullmatch(PLACEHOLDER)
    names = table["name"].map(words.str.title().where(is_real).set_axis(spellings))
    if names.isna().all():
        return table.drop(columns="name")
    return table.assign(name=names.groupby(table["storm_id"]).transform("last"))
