"""Plain data as JSON text. Reading it runs no code: an array is its type, its shape and its bytes."""

import base64
import json
from typing import Any

import numpy as np


def dumps(value: Any) -> str:
    return json.dumps(value, default=_encode, separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    return json.loads(text, object_hook=_decode)


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {"$array": base64.b64encode(value.tobytes()).decode(), "dtype": value.dtype.str, "shape": value.shape}
    raise TypeError(f"{type(value).__name__} is not plain data")


def _decode(value: dict[str, Any]) -> Any:
    if "$array" not in value:
        return value
    return np.frombuffer(bytearray(base64.b64decode(value["$array"])), value["dtype"]).reshape(value["shape"])
