"""Synthetic auto claims, for trying the product. No row describes a real person or claim."""

import numpy as np
import pandas as pd
from scipy.special import expit

from engine.core.arrays import Array
from engine.core.errors import InputError

SAMPLE_ROWS = 20_000
_MAX_ROWS = 10_000_000

# City, state, latitude, longitude, share of claims, and ZIP codes from north-west to south-east.
_CITIES = (
    ("New York", "NY", 40.75, -73.92, 14, "10025 11102 10011 11211"),
    ("Los Angeles", "CA", 34.05, -118.30, 12, "90028 90026 90016 90011"),
    ("Chicago", "IL", 41.86, -87.72, 9, "60639 60647 60632 60609"),
    ("Houston", "TX", 29.76, -95.37, 8, "77008 77026 77025 77021"),
    ("Philadelphia", "PA", 39.98, -75.15, 6, "19129 19124 19104 19147"),
    ("Phoenix", "AZ", 33.48, -112.07, 6, "85017 85016 85009 85008"),
    ("Dallas", "TX", 32.79, -96.80, 6, "75235 75206 75208 75215"),
    ("Atlanta", "GA", 33.76, -84.39, 6, "30318 30306 30310 30316"),
    ("Boston", "MA", 42.34, -71.10, 5, "02134 02116 02130 02119"),
    ("Denver", "CO", 39.73, -104.98, 4, "80211 80205 80219 80209"),
    ("Seattle", "WA", 47.61, -122.31, 4, "98109 98112 98116 98144"),
    ("Columbus", "OH", 39.97, -82.99, 4, "43212 43219 43223 43206"),
    ("Charlotte", "NC", 35.22, -80.84, 4, "28216 28205 28208 28211"),
    ("Minneapolis", "MN", 44.97, -93.27, 3, "55411 55413 55408 55406"),
    ("Nashville", "TN", 36.16, -86.78, 3, "37208 37206 37212 37210"),
    ("Orlando", "FL", 28.54, -81.38, 3, "32804 32803 32805 32806"),
    ("Detroit", "MI", 42.38, -83.10, 3, "48238 48203 48210 48208"),
)
_HOTSPOTS = ("Orlando", "Detroit")
_RING_SHOPS = ("Shop 07", "Shop 19", "Shop 31")
_INCIDENTS = {
    "Rear-end collision": ("Hit from behind while stopped", "Ran into the car ahead"),
    "Side collision": ("Struck on the side by a turning car", "Sideswiped while changing lanes"),
    "Single vehicle": (
        "Lost control and hit a barrier",
        "Swerved to miss a deer and left the road",
    ),
    "Parked car": ("Found the parked car damaged", "Parked car hit by a driver who left"),
    "Weather": ("Hail dented the hood and roof", "A branch fell on the car in a storm"),
}
_PLACES = ("near a junction", "on the highway", "outside a shop", "on a side street", "near home")
_SEVERITIES = ("Minor", "Moderate", "Major", "Total loss")
_DAMAGE = ("Light scratches", "Panels and lights broken", "Frame bent", "Car beyond repair")
_COPIED_STORY = "A white van braked for no reason and drove off. All of us have neck pain."


def sample_claims(n_rows: int = SAMPLE_ROWS, seed: int = 0) -> pd.DataFrame:
    """About 9% of the claims are fraud, and 15% were never investigated.

    Fraud is likelier on a new policy, with a late report, with no police report, at three repair
    shops, in two cities and for larger claims. No sign is proof: most such claims are genuine.
    """
    if not 1 <= n_rows <= _MAX_ROWS or seed < 0:
        raise InputError(f"Ask for 1 to {_MAX_ROWS:,} rows, with a seed of 0 or more.")
    generator = np.random.default_rng(seed)
    claims = pd.concat(
        [part(generator, n_rows) for part in (_dates, _places, _policies, _incidents)], axis=1
    )
    is_fraud = generator.random(n_rows) < _fraud_chance(claims)
    in_ring = claims["repair_shop"].isin(_RING_SHOPS)
    claims.loc[is_fraud & in_ring & (generator.random(n_rows) < 0.15), "description"] = (
        _COPIED_STORY
    )
    claims["fraud"] = np.where(generator.random(n_rows) < 0.15, "", np.where(is_fraud, "Yes", "No"))
    claims = claims.sort_values("incident_date", kind="stable", ignore_index=True)
    # Decisions are kept by id, so another seed's claims must have other ids.
    claims.insert(
        0, "claim_id", f"SYN{seed}-" + pd.Series(range(1, n_rows + 1)).astype("str").str.zfill(7)
    )
    return claims


def _pick(generator: np.random.Generator, n_rows: int, shares: dict[str, float]) -> Array:
    return np.array(list(shares))[generator.choice(len(shares), n_rows, p=list(shares.values()))]


def _dates(generator: np.random.Generator, n_rows: int) -> pd.DataFrame:
    incident = np.datetime64("2023-01-01") + generator.integers(0, 1096, n_rows)
    delay = generator.lognormal(0.9, 1.1, n_rows).astype(np.int64).clip(max=180)
    tenure = 1 + generator.gamma(1.0, 1000, n_rows).astype(np.int64)
    dates = {
        "policy_start": incident - tenure,
        "incident_date": incident,
        "report_date": incident + delay,
    }
    return pd.DataFrame({name: values.astype("M8[s]") for name, values in dates.items()})


def _places(generator: np.random.Generator, n_rows: int) -> pd.DataFrame:
    names, states, latitudes, longitudes, shares, zips = map(np.array, zip(*_CITIES, strict=True))
    city = generator.choice(len(_CITIES), n_rows, p=shares / shares.sum())
    north, east = generator.normal(0, 0.05, (2, n_rows))
    quarters = np.array([codes.split() for codes in zips])
    return pd.DataFrame(
        {
            "state": states[city],
            "city": names[city],
            "zip": quarters[city, 2 * (north < 0) + (east > 0)],
            "latitude": (latitudes[city] + north).round(4),
            "longitude": (longitudes[city] + east).round(4),
        }
    )


def _policies(generator: np.random.Generator, n_rows: int) -> pd.DataFrame:
    age = (18 + generator.gamma(3.2, 8, n_rows)).astype(np.int64).clip(max=92)
    prior_claims = generator.poisson(0.6, n_rows)
    premium = generator.lognormal(7.0, 0.25, n_rows) * (1 + 0.12 * prior_claims + 0.4 * (age < 25))
    return pd.DataFrame(
        {
            "driver_age": age,
            "driver_sex": _pick(generator, n_rows, {"Female": 0.48, "Male": 0.52}),
            "vehicle_type": _pick(
                generator, n_rows, {"Sedan": 0.38, "SUV": 0.36, "Pickup": 0.16, "Van": 0.1}
            ),
            "vehicle_age": generator.gamma(2.5, 3, n_rows).astype(np.int64),
            "deductible": generator.choice(
                [250, 500, 1000, 2000], n_rows, p=[0.15, 0.45, 0.3, 0.1]
            ),
            "annual_premium": premium.round(2),
            "prior_claims": prior_claims,
        }
    )


def _incidents(generator: np.random.Generator, n_rows: int) -> pd.DataFrame:
    def noisy(spread: float) -> Array:
        return force + generator.normal(0, spread, n_rows)

    # One unseen force of impact drives many columns, as it does in real files.
    force = generator.normal(size=n_rows)
    kind = generator.choice(len(_INCIDENTS), n_rows, p=[0.32, 0.26, 0.17, 0.15, 0.1])
    severity = np.digitize(noisy(0.3), [-0.3, 0.7, 1.5])
    parts = np.exp(7.4 + 0.8 * noisy(0.25)).round(2)
    labour = np.exp(7.0 + 0.7 * noisy(0.3)).round(2)
    injury = np.where(noisy(0.5) > 0.4, np.exp(7.3 + 0.8 * noisy(0.5)), 0).round(2)
    event = np.array(list(_INCIDENTS.values()))[kind, generator.integers(0, 2, n_rows)]
    place = pd.Series(generator.choice(_PLACES, n_rows))
    return pd.DataFrame(
        {
            "incident_type": np.array(list(_INCIDENTS))[kind],
            "severity": np.array(_SEVERITIES)[severity],
            "towed": np.where(noisy(0.4) > 0.3, "Yes", "No"),
            "police_report": _pick(generator, n_rows, {"Yes": 0.68, "No": 0.27, "?": 0.05}),
            "witnesses": generator.poisson(0.9, n_rows),
            "repair_shop": "Shop "
            + pd.Series(generator.integers(1, 41, n_rows)).astype("str").str.zfill(2),
            "repair_days": np.exp(1.9 + 0.6 * noisy(0.3)).astype(np.int64) + 1,
            "rental_amount": np.exp(5.6 + 0.6 * noisy(0.35)).round(2),
            "parts_amount": parts,
            "labour_amount": labour,
            "injury_amount": injury,
            "total_claim_amount": (parts + labour + injury).round(2),
            "description": event + (" " + place + ". ") + np.array(_DAMAGE)[severity] + ".",
        }
    )


def _fraud_chance(claims: pd.DataFrame) -> Array:
    tenure = (claims["incident_date"] - claims["policy_start"]).dt.days
    delay = (claims["report_date"] - claims["incident_date"]).dt.days
    log_odds = (
        -5.2
        + 2.4 * (tenure < 130)
        + 2.4 * (delay > 8)
        + 1.9 * (claims["police_report"] == "No")
        + 2.6 * claims["repair_shop"].isin(_RING_SHOPS)
        + 1.7 * claims["city"].isin(_HOTSPOTS)
        + 0.3 * (claims["witnesses"] == 0)
        + 0.15 * claims["prior_claims"]
        + 1.1 * (np.log(claims["total_claim_amount"]) - 8.1)
    )
    return np.asarray(expit(log_odds))
