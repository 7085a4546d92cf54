"""Which claims tell the same story?"""

from functools import partial

import streamlit as st

from engine.analysis.dependencies import TOPICS
from engine.analysis.narratives import find_narratives
from pages.narratives_views import narrative_views
from pages.shared import controls, jobs, role_controls

analysis = role_controls.require_analysis()
with st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(width=260):
        role_controls.role_picker(analysis, "text")
    if analysis.roles.text is not None:
        narrative_views.settings(analysis)
if analysis.roles.text is None:
    st.info("Choose the column that describes each claim in words.", icon=":material/info:")
    st.stop()

job = jobs.ensure("narratives", analysis, TOPICS, partial(find_narratives, analysis))
found = jobs.result(job, "Reading the descriptions")
st.markdown(found.sentence)
views = {
    "Topics": partial(narrative_views.topics, found),
    "Copied stories": partial(narrative_views.copies, found),
    "Number of topics": partial(narrative_views.davies_bouldin, analysis),
    "Against K-means": partial(narrative_views.contest, analysis, found),
}
controls.tabs("narratives_tab", views)
