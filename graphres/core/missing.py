"""What people and programs write where they have no value."""

#: What programs write for a null. Spelled exactly so, these name no entity and no cluster.
NULLS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null", r"\N", "?")
#: R's null, which is no placeholder because it can be a surname or a country.
NA = "NA"
#: Matches a whole value, in lower case, that says nothing.
PLACEHOLDER = (
    r"^[\W_]*(n/a|n\.a\.?|#n/a|<na>|nan|null|none|nil|unknown|unk|undefined|missing|empty|blank|tbd|tba|xxx+|\\n"
    r"|not (available|applicable|known|given|provided|specified)|no (data|e-?mail|phone|name)|\[?unknown\]?"
    r"|unbekannt|keine angabe|k\.a\.?|inconnue?|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|onbekend|s/n"
    r"|0{4}[0\W]*|0+(\W+0+){2,}|(9\W*){7,}|1900-01-01|0001-01-01|9999-12-31)?[\W_]*$"
)
