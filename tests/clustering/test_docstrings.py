import doctest
import inspect

import pytest

import engine

ESTIMATORS = [each for name in engine.__all__ if inspect.isclass(each := getattr(engine, name))]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_help_names_every_parameter_and_its_example_is_true(estimator):
    parameters, attributes = estimator.__doc__.split("Parameters\n")[1].split("Attributes\n")
    assert all(name in parameters for name in inspect.signature(estimator).parameters)
    assert "labels_" in attributes
    example = doctest.DocTestParser().get_doctest(
        estimator.__doc__, {estimator.__name__: estimator}, "", None, 0
    )
    result = doctest.DocTestRunner().run(example)
    assert (result.failed, result.attempted > 0) == (0, True)
