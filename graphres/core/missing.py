"""What people and programs write where they have no value."""

#: What programs write for a null. Spelled exactly so, these name no entity and no cluster.
NULLS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null", r"\N", "?")
#: R's null, which is no placeholder because it can be a surname or a country.
NA = "NA"
#: Matches a whole value, in lower case, that says nothing.
PLACEHOLDER = (
    r"^[\W_]*(n/a|n\.a\.?|#n/a|<na>|nan|null|none|nil|unknown|unk|undefined|missing|empty|blank|tbd|tba|xxx+|\\n"
    r"|not (available|applicable|known|given|provided|specified)|no (data|e-?mail|phone|name)|\[?unknown\]?"
    r"|anon(ymous)?|walk\W?in|cash (customer|sale)"
    r"|unbekannt|keine angabe|k\.a\.?|inconnue?|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|onbekend|s/n"
    r"|0{4}[0\W]*|0+(\W+0+){2,}|(9\W*){7,}|1900-01-01|0001-01-01|9999-12-31)?[\W_]*$"
)
#: Matches a whole value, in lower case, that stands where an identifier is lacking. A status may be `pending`.
NO_IDENTIFIER = (
    r"^[\W_]*(pending|applied( for)?|requested|awaiting.*|in progress|to (follow|come|be \w+)|tbc|later|exempt|refused"
    r"|declined|withheld|redacted|private|confidential|invalid|error|test|temp|dummy|default|new|no|na|n a|void"
    r"|see \w+|(not|no|none) [a-z ]+|beantragt|folgt|offen|keine?|en (cours|attente)|aucune?|pendiente|pendente|sin \w+"
    r"|(none|no|no\W?e?mail|noreply|na|null|unknown|test|x+)@.*|(\W*x){3,}|0?123\W?45\W?67\W?890?|" + "|".join(
        rf"({digit}\W*){{9,}}" for digit in range(1, 9)
    ) + r")[\W_]*$|^-1$"
)  # fmt: skip
