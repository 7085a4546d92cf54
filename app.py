"""Claimscope's navigation. Start it with `streamlit run app.py`."""

import streamlit as st

from pages.shared import frame


def main() -> None:
    # The pages have no icons: the browser would fetch each from a font host for its tab.
    sections = {
        "Prepare": [
            st.Page("pages/claims.py", title="Claims", default=True),
            st.Page("pages/features.py", title="Features"),
        ],
        "Explore": [
            st.Page("pages/tune.py", title="Tune"),
            st.Page("pages/clusters.py", title="Clusters"),
            st.Page("pages/hotspots.py", title="Hotspots"),
            st.Page("pages/narratives.py", title="Narratives"),
        ],
        "Evaluate": [
            st.Page("pages/compare.py", title="Compare"),
            st.Page("pages/classifiers.py", title="Classifiers"),
        ],
        "Act": [st.Page("pages/review.py", title="Review")],
    }
    frame.show(sections)


# Without `st.App`, a link straight to a page would skip this file.
app = st.App(main, lifespan=frame.lifespan, routes=frame.ROUTES)

if __name__ == "__main__":
    main()
