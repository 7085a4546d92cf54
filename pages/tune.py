"""Which β, partition and k separate fraud best?"""

from functools import partial

from pages.shared import controls, role_controls
from pages.tune_views import tuning_tabs

TABS = {
    "Heatmap": tuning_tabs.overview,
    "Confusion matrix": tuning_tabs.confusion,
    "Against k": tuning_tabs.against_k,
    "Learned weights": tuning_tabs.learned_weights,
    "Auto-tune": tuning_tabs.auto_tuning,
}

analysis = role_controls.require_analysis()
controls.bpw_sliders(analysis)
controls.tabs("tune_tab", {name: partial(view, analysis) for name, view in TABS.items()})
