import h3
import numpy as np
import pandas as pd
import pytest

from engine.analysis.maps import areas_of, placement_of
from engine.core.errors import InputError
from engine.geo.areas import MapSettings, cell_outlines
from engine.geo.placing import PRECISIONS
from engine.geo.viewport import fit_viewport
from tests.support import analyse


def place(**columns):
    return analyse(pd.DataFrame(columns).assign(amount=lambda t: t.index * 1.5), label=None)


def precisions(placement):
    return [(*PRECISIONS, None)[code] for code in placement.precisions]


def test_each_claim_gets_the_finest_position_it_supports():
    placement = placement_of(
        place(
            latitude=[-3.7, 0, 95, None, None, None, None],
            longitude=[-38.5, 0, 10, None, None, None, None],
            zip=["", "02116", "2116", "", "", "10115", ""],
            city=["", "", "", "ST. LOUIS", "", "", ""],
            state=["", "MA", "", "missouri", "OH", "", ""],
            country=["Brasil", "USA", "US", "United States", "", "DE", ""],
        )
    )
    assert precisions(placement) == [
        "coordinates",
        "ZIP code",
        "ZIP code",
        "city",
        "state",
        "country",
        None,
    ]
    np.testing.assert_allclose(
        placement.latitudes, [-3.7, 42.35, 42.35, 38.63, 40.3, 51.1, np.nan], atol=0.15
    )
    for problem in ("missing on 4", "(0, 0) on 1", "out of range on 1", "1 could not be placed"):
        assert problem in placement.sentence


def test_a_few_invented_towns_that_happen_to_exist_place_nothing():
    towns = ["Columbus", "Riverwood", "Northbend", "Hillsdale"]
    placement = placement_of(place(city=towns, state=["OH"] * 4))
    assert precisions(placement) == ["state"] * 4


def test_a_zip_in_another_state_is_not_the_claims_position():
    placement = placement_of(place(zip=["02116"] * 4 + ["90028"], state=["MA"] * 5))
    assert precisions(placement) == ["ZIP code"] * 4 + ["state"]


@pytest.mark.parametrize(
    "columns",
    [
        {"state": ["WA", "NSW", "VIC", "QLD"], "postcode": ["6001", "2116", "3031", "4001"]},
        {"PLZ": ["10115", "20095", "60311", "80331"]},
    ],
)
def test_foreign_codes_are_not_taken_for_american_ones(columns):
    with pytest.raises(InputError, match="No claim can be placed"):
        _ = areas_of(place(**columns))


def test_the_view_fits_across_the_date_line_and_ignores_a_stray():
    view = fit_viewport(
        np.array([-17, -18, 60.0]), np.array([178, -179, 10.0]), np.array([500, 500, 1]), 20
    )
    assert (abs(view.longitude), view.latitude) == pytest.approx((179.5, -17.5), abs=0.1)
    assert view.zoom > 6


def test_coordinates_overrule_a_state_code_that_the_us_shares():
    analysis = place(lat=[-3.0, -3.1, -4.0], lon=[-48.0, -48.1, -45.0], state=["PA", "PA", "MA"])
    areas = areas_of(analysis.changed(map_settings=MapSettings("states"))).table
    assert areas["latitude"].tolist() == pytest.approx([-4, -3.05], abs=0.01)


def test_states_abroad_without_positions_are_counted_by_country():
    assert areas_of(place(state=["PA", "SP", "RJ"], country=["Brazil"] * 3)).level == "countries"


def test_swapped_coordinates_are_named_and_not_drawn():
    with pytest.raises(InputError, match="look swapped"):
        _ = areas_of(place(lat=[-118.2, -74.0, -95.4], lon=[34.0, 40.7, 29.8]))


@pytest.mark.parametrize(
    "witness",
    [
        {"state": ["CA", "NY", "TX"]},
        {"zip": ["90011", "10011", "77002"]},
        {"country": ["US"] * 3},
        {"city": ["Los Angeles", "Brooklyn", "Houston"]},
    ],
)
@pytest.mark.parametrize(
    ("lat", "lon", "said"),
    [
        (
            [34.0, 40.7, 29.8],
            [118.2, 74.0, 95.4],
            "3 claims read with the longitude's sign changed",
        ),
        (
            [-118.2, -74.0, -95.4],
            [34.0, 40.7, 29.8],
            "3 claims read with latitude and longitude swapped",
        ),
        ([34.0, 40.7, 29.8], [-118.2, 74.0, -95.4], "1 claim read with the longitude's sign"),
    ],
)
def test_coordinates_are_read_as_the_other_columns_require(witness, lat, lon, said):
    placement = placement_of(place(lat=lat, lon=lon, **witness))
    assert placement.longitudes.tolist() == [-118.2, -74.0, -95.4]
    assert placement.latitudes.tolist() == [34.0, 40.7, 29.8]
    assert said in placement.sentence


def test_a_postcode_is_american_only_if_its_town_agrees():
    codes = ["75001", "75002", "75006"]
    assert precisions(placement_of(place(postcode=codes, town=["Paris"] * 3))) == [None] * 3
    assert (
        precisions(placement_of(place(postcode=codes, town=["Addison", "Dallas", "Carrollton"])))
        == ["ZIP code"] * 3
    )


def test_nine_digit_zips_may_have_lost_their_zeros():
    placement = placement_of(place(zip=[21391234, 100013978, 9011234]))
    np.testing.assert_allclose(placement.latitudes, [42.36, 40.75, 18.46], atol=0.05)


def test_a_cell_on_the_date_line_is_cut_there():
    parts = [np.array(part) for part in cell_outlines(h3.latlng_to_cell(-17, 180, 3))]
    assert sorted(np.sign(part[:, 0]).mean() for part in parts) == [-1, 1]
    for x, y in (part.T for part in parts):
        assert np.abs(x).max() == 180
        assert (x[0], y[0]) == (x[-1], y[-1])
        assert (x[:-1] * y[1:] - x[1:] * y[:-1]).sum() > 0
