"""Which β, partition and k separate fraud best?"""

import streamlit as st

from pages.components import controls, state, tuning_tabs

TABS = {
    "Heatmap": tuning_tabs.overview,
    "Confusion matrix": tuning_tabs.confusion,
    "Against k": tuning_tabs.against_k,
    "Learned weights": tuning_tabs.learned_weights,
    "Auto-tune": tuning_tabs.auto_tuning,
}

analysis = state.require_analysis()
controls.bpw_sliders(analysis)
for tab, fill in zip(
    st.tabs(list(TABS), key="tune_tab", on_change="rerun"), TABS.values(), strict=True
):
    if tab.open:
        with tab:
            fill(analysis)
