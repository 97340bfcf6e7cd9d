"""How Neo4j Browser draws a dataset.

Browser gives each label that has no colour the next of its twelve, and a generation's label would then paint over
`Reference` and `Entity`. With more than twelve colours in the style, it has none left to give.
"""

import json

BLUE, GREEN, ORANGE, RED, GREY = "#BCD4FB", "#146C43", "#D9730D", "#B3261E", "#A5ABB6"
BOOKKEEPING = ("Dataset", "Run", "Model", "Moves", "Retired", "Generation", "GraphresLock")


def _node(colour: str, text: str, diameter: int) -> dict[str, str]:
    sizes = {"diameter": f"{diameter}px", "font-size": "13px", "border-width": "1px"}
    return {"color": colour, "border-color": colour, "text-color-internal": text, **sizes}


def _arrow(colour: str, width: int, caption: str) -> dict[str, str]:
    sizes = {"shaft-width": f"{width}px", "font-size": "11px", "padding": "3px"}
    return {"color": colour, "text-color-external": "#000", "text-color-internal": "#FFF", "caption": caption, **sizes}


def commands(generation: str | None = None) -> list[str]:
    """Browser's commands, less their colon, that set the style and keep it from adding links of its own."""
    reference = _node(BLUE, "#1A2130", 104) | {"caption": "{name}"}
    entity = _node(GREEN, "#FFF", 104) | {"caption": "{name}"}
    style = {
        "node": _node(GREY, "#FFF", 60),
        "relationship": _arrow(GREY, 1, "<type>"),
        **{f"node.{label}": {"color": GREY, "caption": label} for label in BOOKKEEPING},
        **{f"relationship.{name}": {"color": GREY} for name in ("RAN", "USES")},
        "node.Reference": reference,
        "node.Entity": entity,
        # Browser leaves 90 pixels between two nodes, and cuts off a longer caption.
        "relationship.REFERS_TO": _arrow(GREEN, 3, "{confidence}"),
        "relationship.CANDIDATE": _arrow(ORANGE, 2, "{same}, {probability}"),
        "relationship.DECIDED": _arrow(RED, 5, "same: {same}"),
    }
    if generation:
        style |= {f"node.graphres_r_{generation}": reference, f"node.graphres_e_{generation}": entity}
    return [f"style {json.dumps(style, separators=(',', ':'))}", "config autoComplete: false"]
