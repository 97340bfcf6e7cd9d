from graphres.stages.run import Run as Request

__all__ = ["Request"]
