from pathlib import Path

from engine.cases.decisions import Status, decide
from engine.storage.decision_log import record
from engine.storage.model_file import model_from_json

ROOT, STORED = Path(__file__).parents[2], Path(__file__).parents[1] / "stored"


def load_model(path):
    return model_from_json(path.read_bytes(), path.name)


def mark_fraud(analysis, row=0, note=""):
    record(decide(analysis.facts, row, Status.FRAUD, note, list(analysis.claims.columns)), analysis)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def overwrite(path, start):
    with path.open("r+b") as stream:
        stream.seek(start)
        stream.write(b"\xff" * 200)
