import json
import subprocess
import sys
from dataclasses import dataclass

import pandas as pd
import pytest

from engine.core.errors import InputError
from engine.storage.model_file import model_json, save_model
from engine.storage.schemas import converter_for
from tests.storage.support import ROOT, load_model
from tests.support import scored


def test_a_saved_model_scores_alike_in_a_new_process(fit, new, tmp_path):
    save_model(fit.model, model := tmp_path / "model.json")
    new.to_csv(path := tmp_path / "new.csv", index=False)
    command = ["score", path, "--model", model, "--out", out := tmp_path / "out.parquet"]
    subprocess.run([sys.executable, "-m", "engine", *command], cwd=ROOT, check=True)
    here = scored(fit.model, new)
    assert pd.read_parquet(out).iloc[:, -5:].equals(here.round(6))
    assert scored(load_model(model), new).equals(here)
    assert b"SYN7" not in model.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-100], "damaged"),
        (lambda text: text.replace(b'"intercept":-', b'"intercept":', 1), "damaged"),
        (lambda _text: b"[1]", "not a Claimscope model"),
        (lambda _text: b"\x80\x04pickle", "not a Claimscope model"),
        (lambda text: text.replace(b'"version":2', b'"version":3', 1), "newer Claimscope"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(fit, tmp_path, spoil, message):
    (path := tmp_path / "model.json").write_bytes(spoil(model_json(fit.model)))
    with pytest.raises(InputError, match=message):
        load_model(path)


def test_a_reformatted_model_still_opens(fit, tmp_path):
    (path := tmp_path / "m.json").write_text(
        json.dumps(json.loads(model_json(fit.model)), indent=2)
    )
    assert model_json(load_model(path)) == model_json(fit.model)


def test_an_attribute_with_no_stored_key_is_refused_and_a_renamed_one_keeps_its_key():
    @dataclass
    class Record:
        renamed: int
        added: int

    with pytest.raises(NotImplementedError, match="Record"):
        converter_for({Record: "first=renamed"}).unstructure(Record(1, 2))
    converter = converter_for({Record: "first=renamed added"})
    assert converter.unstructure(Record(1, 2)) == {"first": 1, "added": 2}
