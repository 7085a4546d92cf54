"""Where does fraud concentrate, beyond chance?"""

import streamlit as st

from pages.components import groups_tab, map_tab, role_controls, state

analysis = state.require_analysis()
role_controls.require_class_that_matters(analysis)
where, groups = st.tabs(["Map", "Groups"], key="hotspots_tab", on_change="rerun")
if where.open:
    with where:
        map_tab.show(analysis)
if groups.open:
    with groups:
        groups_tab.show(analysis)
