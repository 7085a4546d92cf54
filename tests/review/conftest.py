import pytest

from engine.claims.sample import sample_claims
from engine.progress import finish
from engine.review.fitting import fit_model
from tests.support import analyse


@pytest.fixture(scope="session")
def past():
    return analyse(sample_claims(3_000, seed=7))


@pytest.fixture(scope="session")
def fit(past):
    return finish(fit_model(past, []))


@pytest.fixture
def new():
    return sample_claims(400, seed=8).drop(columns="fraud")
